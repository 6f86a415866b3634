import uuid
from datetime import datetime

from sqlalchemy import create_engine, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    pass


class Dog(Base):
    __tablename__ = "dogs"

    id: Mapped[uuid.UUID] = mapped_column(primary_key=True, default=uuid.uuid4)
    name: Mapped[str]
    grams_per_day: Mapped[int]
    admitted: Mapped[datetime] = mapped_column(server_default=func.now())

    def __repr__(self):
        return f"<Dog {self.id} {self.name!r} since {self.admitted:%b %d, %Y %I:%M %p}>"


class Environment:
    def __init__(self, task):
        engine = create_engine("sqlite://")
        Base.metadata.create_all(engine)
        self.session = Session(engine)

    def dogs(self):
        return self.session.scalars(select(Dog).order_by(Dog.name)).all()

    def call(self, tool, arguments):
        if tool == "roster":
            return repr(self.dogs())
        if tool == "admit":
            self.session.add(Dog(name=arguments["name"], grams_per_day=arguments["kg"] * 25))
        else:
            self.session.delete(self.session.get(Dog, uuid.UUID(arguments["id"])))
        self.session.commit()
        return f"Done. Dogs in the kennel: {len(self.dogs())}"

    def state(self):
        return {"dogs": [{"id": str(d.id), "name": d.name, "food": d.grams_per_day} for d in self.dogs()]}
