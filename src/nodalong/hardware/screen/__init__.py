"""The participant's screen: one web page, in a browser or on Pepper's tablet."""
