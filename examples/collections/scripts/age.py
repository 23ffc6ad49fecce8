"""Groups overdue invoices by customer, and writes the ageing report."""

import csv
from datetime import date, timedelta
from decimal import Decimal

BUCKETS = {"1-30": 30, "31-60": 60, "61-90": 90, "Over 90": float("inf")}


def bucket_of(days):
    return next(name for name, limit in BUCKETS.items() if days <= limit)


def as_text(cell):
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def customers_of(rows, today):
    customers = {}
    for row in rows:
        # NetSuite leaves an empty column out of the row.
        name = row.get("name") or f"Customer {row['customer']}"
        blank = {"id": row["customer"], "name": name, "email": row.get("email"), "balance": 0, "invoices": []}
        customer = customers.setdefault(row["customer"], blank)
        unpaid = Decimal(str(row["unpaid"]))
        days = (today - date.fromisoformat(row["due"])).days
        customer["balance"] += unpaid
        customer["invoices"].append({"id": row["id"], "number": row["invoice"], "unpaid": unpaid, "daysLate": days})
    return list(customers.values())


def write_report(customers, path):
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        report = csv.writer(file)
        report.writerow(["Customer", *BUCKETS, "Total"])
        for customer in customers:
            sums = dict.fromkeys(BUCKETS, Decimal(0))
            for invoice in customer["invoices"]:
                sums[bucket_of(invoice["daysLate"])] += invoice["unpaid"]
            amounts = [*sums.values(), customer["balance"]]
            report.writerow([as_text(customer["name"]), *(f"{amount:.2f}" for amount in amounts)])


def main(inputs, ctx):
    today = date.fromisoformat(inputs["today"])
    customers = customers_of(inputs["invoices"], today)
    write_report(customers, f"{ctx.outputDir}/ageing-{today}.csv")
    return {
        "week": today - timedelta(days=today.weekday()),
        "followUpOn": today + timedelta(days=7),
        "customers": [customer for customer in customers if customer["email"]],
        "noAddress": [customer["name"] for customer in customers if not customer["email"]],
    }
