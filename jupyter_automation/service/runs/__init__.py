"""Operations that start and stop work."""
