trap 'printf "[status %s]" $?' EXIT  # bash_kernel starts another Bash, and forgets the status.
