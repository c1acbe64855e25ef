"""The engine made quick: kernels, HashLife, threads, and the policy that chooses among them."""
