import os

import psycopg
from psycopg.rows import dict_row

SERVER = os.environ["DATABASE_URL"]


class Environment:
    def __init__(self, task: dict[str, object]) -> None:
        self.server = psycopg.connect(SERVER, autocommit=True)
        # The server's own number: a name drawn from `random` or `uuid` would repeat under a control.
        self.name = f"bank_attempt_{self.server.info.backend_pid}"
        self.server.execute(f"DROP DATABASE IF EXISTS {self.name}")
        self.server.execute(f"CREATE DATABASE {self.name} TEMPLATE bank_template")
        self.bank = psycopg.connect(SERVER, dbname=self.name, autocommit=True, row_factory=dict_row)

    def call(self, tool: str, arguments: dict[str, object]) -> object:
        if tool != "transfer":
            raise LookupError(f"no tool named {tool}")
        with self.bank.transaction():
            self.bank.execute("UPDATE accounts SET balance = balance - %(amount)s WHERE name = %(payer)s", arguments)
            self.bank.execute("UPDATE accounts SET balance = balance + %(amount)s WHERE name = %(payee)s", arguments)
            insert = "INSERT INTO transfers VALUES (DEFAULT, %(payer)s, %(payee)s, %(amount)s) RETURNING id"
            return self.bank.execute(insert, arguments).fetchone()

    def state(self) -> dict[str, list[dict[str, object]]]:
        return {table: self.bank.execute(f"SELECT * FROM {table}").fetchall() for table in ("accounts", "transfers")}

    def verdict(self) -> dict[str, bool]:
        saved = self.bank.execute("SELECT FROM accounts WHERE name = 'savings' AND balance = 50")
        return {"success": saved.rowcount == 1}

    def close(self) -> None:
        self.bank.close()
        self.server.execute(f"DROP DATABASE {self.name}")
        self.server.close()
