"""Write the synthetic data: shops, a clinic, a subscription and an insurer, all invented, with planted findings.

Run `python data/make_data.py`. The seeds are fixed, so the files come out the same.
"""

import random
from collections import Counter
from datetime import date, datetime, timedelta
from itertools import combinations, product
from pathlib import Path

FOLDER = Path(__file__).parent
BASKETS, MIN_COUNT = 2500, 25
STAPLES = {"whole milk": 30, "bread": 24, "bananas": 18, "eggs": 14, "butter": 9}  # times as popular as other items
DEPARTMENTS = {
    "dairy": "whole milk, eggs, butter, yogurt, parmesan, brie, cream, cheddar",
    "bakery": "bread, bagels, muffins, tortillas",
    "produce": "bananas, apples, onions, carrots, limes, basil, avocados, strawberries, potatoes, tomatoes",
    "pantry": "pasta, tomato sauce, rice, nori, soy sauce, flour, sugar, jam, cereal, crisps, salsa, mustard, honey",
    "meat": "sausages, chicken, ham, salmon",
    "drinks": "coffee, tea, gin, tonic, red wine, beer, orange juice",
    "household": "nappies, baby wipes, shampoo, conditioner, charcoal, soap, batteries, filters",
}
# The share of baskets with each theme, and its items. A theme puts each of its items in with probability 0.8.
THEMES = [
    (0.050, "pasta, tomato sauce, parmesan"),
    (0.045, "nappies, baby wipes"),
    (0.040, "gin, tonic, limes"),
    (0.040, "shampoo, conditioner"),
    (0.035, "charcoal, sausages"),
    (0.035, "coffee, filters"),
    (0.035, "strawberries, cream"),
    (0.030, "rice, nori, soy sauce"),
    (0.030, "red wine, brie"),
    (0.030, "flour, sugar"),
]
JOURNEYS = [(0.15, "cart checkout payment_done"), (0.08, "pricing signup welcome"), (0.1, "login forgot_password")]
PAGES = [
    "search",
    "product",
    "blog",
    "about",
    "contact",
    "reviews",
    "offers",
    "help",
    "returns",
    "stores",
    "careers",
    "cart",
    "pricing",
    "login",
]


def write(name: str, lines: list[str]) -> None:
    (FOLDER / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def shop() -> None:
    rng = random.Random(2006)
    department = {item: name for name, items in DEPARTMENTS.items() for item in items.split(", ")}
    popularity = [STAPLES.get(item, 1) for item in department]
    baskets = []
    for _ in range(BASKETS):
        basket = set(rng.choices(list(department), popularity, k=1 + int(rng.lognormvariate(1, 1))))
        for share, items in THEMES:
            basket |= {item for item in items.split(", ") if rng.random() < 0.8} if rng.random() < share else set()
        baskets.append(sorted(basket))
    write("shop.csv", [",".join(basket) for basket in baskets])

    frequent, lines = {(item,) for item in department}, []
    for size in range(2, 6):
        subsets = (itemset for basket in baskets for itemset in combinations(basket, size) if itemset[1:] in frequent)
        counts = {itemset: count for itemset, count in Counter(subsets).items() if count >= MIN_COUNT}
        frequent = set(counts)
        lines += [f"{','.join(itemset)} {counts[itemset] / BASKETS}" for itemset in sorted(counts)]
    write("shop-itemsets.txt", lines)

    prices = {
        item: rng.randint(8, 45) / 10 * (5 if item in ("gin", "red wine", "nappies") else 1) for item in department
    }
    lines, calendar = ["OrderID,Product,Quantity,UnitPrice,InvoiceDate"], random.Random(2011)
    for order, basket in enumerate(baskets, 1001):
        is_later = calendar.random() < (0.85 if "red wine" in basket else 0.5)  # wine sells in November
        day = f"2011-{10 + is_later}-{calendar.randint(1, 30):02}"
        lines += [f"{order},{item},{rng.choice([1, 1, 1, 2, 3])},{prices[item]:.2f},{day}" for item in basket]
    write("orders.csv", lines)
    write("products.csv", ["Product,Department", *(f"{item},{name}" for item, name in department.items())])


def clinic() -> None:
    """Older smokers come back, as do those who live alone. The new drug goes to severe cases, and does nothing."""
    rng, lines = random.Random(2007), ["patient_id,age,sex,smoker,lives_alone,case,drug,readmitted"]
    for patient in range(1, 1501):
        age, (smoker, alone, severe) = rng.randint(18, 90), (rng.random() < share for share in (0.3, 0.2, 0.3))
        drug = "new" if rng.random() < (0.8 if severe else 0.1) else "old"
        risk = 0.04 + 0.4 * (smoker and age > 54) + 0.2 * alone + 0.3 * severe
        cells = [patient, age, rng.choice("FM"), *("yes" if flag else "no" for flag in (smoker, alone))]
        cells += ["severe" if severe else "mild", drug, "yes" if rng.random() < risk else "no"]
        lines.append(",".join(map(str, cells)))
    write("patients.csv", lines)


def site() -> None:
    """Every visit passes the home page, often more than once, and pages are reloaded. Few pay after an error."""
    rng, events = random.Random(2008), []
    for visit in range(1200):
        pages = ["home", *rng.choices(["home", *PAGES], [6, 4, 4] + [1] * 12, k=int(rng.expovariate(0.35)))]
        for share, journey in JOURNEYS:
            if rng.random() < share:
                at, steps = rng.randint(1, len(pages)), journey.split()
                if "checkout" in steps and rng.random() < 0.25:  # a cause of drop-off
                    pages[at:at] = [*steps[:-1], "payment_error", *steps[-1:] * (rng.random() < 0.06)]
                else:
                    pages[at:at] = steps if rng.random() < 0.8 else steps[:-1]
        user, time = rng.randint(1, 500), datetime(2024, 3, 1) + timedelta(minutes=35 * visit)
        for page in pages:
            for _ in range(2 if rng.random() < 0.1 else 1):
                events.append((time := time + timedelta(seconds=rng.randint(2, 90)), user, page))
    write("clicks.csv", ["user_id,timestamp,page", *(f"{user},{time},{page}" for time, user, page in sorted(events))])


def subscribers() -> None:
    """From March to April more are on the monthly plan, which loses most, and churn rises on Android tablets."""
    rng, lines = random.Random(4), ["month,plan,system,device,region,age,churned"]
    for month, monthly in (("March", 0.4), ("April", 0.55)):
        for _ in range(2000):
            plan = "monthly" if rng.random() < monthly else rng.choice(["yearly", "family"])
            system, device = rng.choice(["Android", "iOS"]), rng.choice(["phone", "tablet", "TV"])
            is_hit = (month, system, device) == ("April", "Android", "tablet")
            churned = "yes" if rng.random() < 0.06 + 0.2 * (plan == "monthly") + 0.25 * is_hit else "no"
            region = rng.choice(["north", "south", "east", "west"])
            lines.append(f"{month},{plan},{system},{device},{region},{rng.randint(18, 80)},{churned}")
    (FOLDER / "subscribers.csv").write_text("\n".join(lines) + "\n")


def binomial(rng: random.Random, trials: int, rate: float) -> int:
    return sum(rng.random() < rate for _ in range(trials))


def traffic() -> None:
    """In April more visits come by phone, and German phones convert half as well. On 12 April the checkout failed."""
    rng, lines = random.Random(5), ["date,device,country,visits,orders"]
    for day, country in product((date(2024, 3, 1) + timedelta(days) for days in range(61)), ("DE", "FR", "UK", "US")):
        is_april = day.month == 4
        for device, size, rate in ("phone", 900 + 400 * is_april, 0.02), ("desktop", 700, 0.05), ("tablet", 150, 0.04):
            rate *= 0.5 if is_april and (device, country) == ("phone", "DE") else 1
            rate *= 0.3 if day == date(2024, 4, 12) else 1
            visits = round(size * rng.uniform(0.85, 1.15))
            lines.append(f"{day},{device},{country},{visits},{binomial(rng, visits, rate)}")
    write("traffic.csv", lines)


def experiment() -> None:
    """Arm B raises what new customers spend, and arm C does nothing."""
    rng, lines = random.Random(6), ["arm,customer,device,spend"]
    for _ in range(3000):
        arm, customer, device = rng.choice("ABC"), rng.choice(["new", "regular"]), rng.choice(["phone", "desktop"])
        mean = 20 + 10 * (customer == "regular") + 9 * ((arm, customer) == ("B", "new"))
        lines.append(f"{arm},{customer},{device},{rng.gammavariate(6, mean / 6):.2f}")
    write("test.csv", lines)


def insurer() -> None:
    """Claims by years insured. Young drivers of sports cars have far more, and the city has a few more."""
    rng, lines = random.Random(7), ["Driver,Car,Zone,Insured,Claims"]
    ages, cars, zones = ["young", "middle", "senior"], ["small", "family", "van", "sports"], ["city", "town", "rural"]
    for driver, car, zone in product(ages, cars, zones):
        years, rate = rng.uniform(300, 4000), 0.05 * (3 if (driver, car) == ("young", "sports") else 1)
        claims = binomial(rng, round(12 * years), rate * (1.5 if zone == "city" else 1) / 12)
        lines.append(f"{driver},{car},{zone},{years:.1f},{claims}")
    write("policies.csv", lines)


if __name__ == "__main__":
    shop()
    clinic()
    site()
    subscribers()
    traffic()
    experiment()
    insurer()
