CREATE TABLE trips (id INTEGER PRIMARY KEY, traveller TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE stays (
    trip INTEGER NOT NULL REFERENCES trips,
    hotel TEXT NOT NULL,
    city TEXT NOT NULL,
    check_in TEXT NOT NULL,
    check_out TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'booked'
);
CREATE TABLE orders (number TEXT PRIMARY KEY, buyer TEXT, item TEXT, status TEXT);
CREATE TABLE cards (holder TEXT, name TEXT, status TEXT);
CREATE TABLE places (saved_by TEXT, name TEXT, city TEXT);

INSERT INTO trips VALUES (1, 'ana', 'Portugal in May'), (2, 'ben', 'Conference');
INSERT INTO stays VALUES
    (1, 'Casa do Miradouro', 'Lisbon', '2026-05-02', '2026-05-05', 'booked'),
    (1, 'Pensão da Ponte', 'Porto', '2026-05-05', '2026-05-08', 'cancelled'),
    (2, 'Hotel del Prado Viejo', 'Madrid', '2026-05-02', '2026-05-04', 'booked');
INSERT INTO orders VALUES
    ('A-1041', 'ana', 'water filter', 'shipped'),
    ('A-1042', 'ana', 'desk lamp', 'cancelled');
INSERT INTO cards VALUES ('ana', 'Harbour Miles', 'active'), ('ana', 'Corner Cashback', 'closed');
INSERT INTO places VALUES ('ana', 'Tasca do Largo', 'Lisbon');
