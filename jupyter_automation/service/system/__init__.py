"""Operations on the server and its workspace."""
