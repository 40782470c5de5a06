"""Where each kind of sheet is saved. A target first marks what the site would refuse or already has."""
