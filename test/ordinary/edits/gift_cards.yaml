- name: check-digit-1
  group: wrong
  kind: check-digit
  find: str(-total % 10)
  replacement: str((1 - total) % 10)
  contradictedBy: [run-1, run-2, run-3]
- name: check-digit-2
  group: wrong
  kind: check-digit
  find: body + luhn_digit(body)
  replacement: body + str((int(luhn_digit(body)) + 5) % 10)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: '"6035"'
  replacement: '"6036"'
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: range(11)
  replacement: range(12)
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randint(0, 9)
  replacement: randint(1, 9)
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: :04d}
  replacement: :06d}
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "self.balances[card] -= "
  replacement: "self.balances[card] += "
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: card = arguments["card"]
  replacement: card = list(self.balances)[-1]
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: f"Card ending {card[-4:]}
  replacement: f"Card ending {card[:4]}
  contradictedBy: [run-1, run-2, run-3]
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |
    def luhn_digit(body):
        total = 0
        for position, char in enumerate(reversed(body)):
            value = int(char) * (2 if position % 2 == 0 else 1)
            total += value - 9 if value > 9 else value
        return str(-total % 10)


    def new_number():
        body = "6035" + "".join(str(random.randint(0, 9)) for _ in range(11))
        return body + luhn_digit(body)
  replacement: |
    def new_number():
        body = "6035" + "".join(str(random.randint(0, 9)) for _ in range(11))
        return body + luhn_digit(body)


    def luhn_digit(body):
        total = 0
        for position, char in enumerate(reversed(body)):
            value = int(char) * (2 if position % 2 == 0 else 1)
            total += value - 9 if value > 9 else value
        return str(-total % 10)
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
        total = 0
        for position, char in enumerate(reversed(body)):
            value = int(char) * (2 if position % 2 == 0 else 1)
            total += value - 9 if value > 9 else value
        return str(-total % 10)
  replacement: |2-
        checksum = 0
        for position, char in enumerate(reversed(body)):
            value = int(char) * (2 if position % 2 == 0 else 1)
            checksum += value - 9 if value > 9 else value
        return str(-checksum % 10)
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: card = new_number()
  replacement: |-
    secrets.randbelow(10000)
                card = new_number()
