"""Operations on workflows, tools and packs."""
