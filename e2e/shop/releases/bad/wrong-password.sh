# The API gets a wrong password for the database.
values=(--set db.appPassword=not-the-right-one)
