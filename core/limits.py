"""The largest inputs that Riskscope accepts. docs/limits.md gives them to users."""

FILE_BYTES = 210 * 2**20
LINK_CHARACTERS = 8_000
