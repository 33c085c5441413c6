"""What makes the neural denoiser's weights. docs/denoising.md describes it."""
