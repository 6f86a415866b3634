import uuid
from datetime import datetime, timedelta, timezone

from sqlalchemy import Boolean, Column, DateTime, Integer, String, create_engine, select
from sqlalchemy.orm import Session, declarative_base

Base = declarative_base()


class Invoice(Base):
    __tablename__ = "invoices"
    id = Column(String(36), primary_key=True, default=lambda: str(uuid.uuid4()))
    customer = Column(String)
    cents = Column(Integer)
    currency = Column(String, default="EUR")
    paid = Column(Boolean, default=False)
    issued = Column(DateTime, default=lambda: datetime.now(timezone.utc))

    def as_dict(self):
        due = self.issued + timedelta(days=30)
        return {"id": self.id, "amount": self.cents / 100, "issued": self.issued.isoformat(), "due": str(due.date())}


class Environment:
    def __init__(self, task):
        self.engine = create_engine("sqlite:///billing.db")
        Base.metadata.create_all(self.engine)

    def call(self, tool, arguments):
        with Session(self.engine) as session:
            if tool == "create":
                invoice = Invoice(**arguments)
                session.add(invoice)
                session.commit()
                return invoice.as_dict()
            if tool == "pay":
                session.get(Invoice, arguments["id"]).paid = True
                session.commit()
                return "Payment recorded"
            query = select(Invoice).where(Invoice.paid.is_(False)).order_by(Invoice.issued)
            return [each.as_dict() for each in session.scalars(query)]
