"""Operations on automations and their declarations."""
