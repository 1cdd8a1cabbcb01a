"""Keys that vendors publish and that look real."""

import hashlib

# The start of the SHA-256 of what follows the prefix.
_PUBLISHED = {
    "0011cc25eb43",  # Azure Storage emulator
    "aa6547439583",  # Cosmos DB emulator
    "153a18258645",  # Stripe's manual
    "74e11884b07b",  # Stripe's older manual
    "7e498f91828a",  # GitHub's manual
    "0b5dd075ccdd",  # Telegram's manual
    "b7c9c3b56f40",  # Google Cloud's manual
    "f5e95c995463",  # reCAPTCHA's test secret
    "8c029ad8efa1",  # GitHub's manual: a refresh token
    "d11e9decb592",  # Slack's API reference
    "23dadb1d0855",  # Slack's API reference
    "0c47dd30c7da",  # Svix's manual
    "2fa8a61b4d23",  # Svix's manual
    "1771c2baae97",  # Supabase's local stack
    "553e989a5d12",  # RubyGems' manual
    "58979aa462de",  # RubyGems' manual
    "c7747abbfcef",  # Discord's manual
    "02f7ce3c263f",  # Discord's manual: a bot token
    "72127fca0397",  # Gemini CLI's OAuth client
    "5dd5221f3f85",  # OpenRouter's API reference
    "a44c362f58fc",  # OpenRouter's API reference
    "52ad1e1635d6",  # Square's API reference
    "d6360725dda7",  # Doppler's manual
    "39ee183b48fc",  # Doppler's manual
    "17190f0e7b52",  # Paddle's manual
    "58230c1dc3e4",  # Dynatrace's manual
    "ee2bbf144d43",  # Heroku's manual
}


def is_published(value: str) -> bool:
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:12] in _PUBLISHED
