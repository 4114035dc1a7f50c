def split(amount):
    return amount // 2


RATE = 21
