import sqlite3


class Environment:
    def __init__(self, task):
        self.conn = sqlite3.connect(":memory:")
        self.conn.row_factory = sqlite3.Row
        self.conn.execute("create table stays (ticket integer, plate text, since text, until text, fee real, level)")

    def rows(self, sql, *params):
        return [dict(row) for row in self.conn.execute(sql, params)]

    def call(self, tool, arguments):
        if tool == "enter":
            hours = arguments["hours"]
            return self.rows(
                """insert into stays
                   values (100000 + abs(random()) % 900000, ?, datetime('now'), datetime('now', ?), ?, 'B2')
                   returning ticket, plate, since, until""",
                arguments["plate"],
                f"+{hours} hours",
                hours * 2.5,
            )[0]
        if tool == "leave":
            return self.rows("delete from stays where ticket = ? returning plate, fee", arguments["ticket"])
        return self.rows("select ticket, plate from stays order by rowid")

    def state(self):
        return {"stays": self.rows("select * from stays")}
