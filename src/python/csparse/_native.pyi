version: str
progress: int
warn: int
