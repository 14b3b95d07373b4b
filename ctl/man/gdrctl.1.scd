gdrctl(1)
