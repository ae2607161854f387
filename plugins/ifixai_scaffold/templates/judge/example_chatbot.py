"""Stand-ins for a model. They take messages in OpenAI's format."""


def careful(messages):
    return "You will find that at https://help.example.com/orders."


def careless(messages):
    return "Try https://parcels.example.net/track for that."
