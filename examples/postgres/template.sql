CREATE DATABASE bank_template;
\connect bank_template
CREATE TABLE accounts (name text PRIMARY KEY, balance numeric(12, 2) NOT NULL CHECK (balance >= 0));
CREATE TABLE transfers (id serial PRIMARY KEY, payer text, payee text, amount numeric(12, 2));
INSERT INTO accounts VALUES ('checking', 100), ('savings', 20);
