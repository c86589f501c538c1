"""What the engines that run tasks on other machines have in common."""
