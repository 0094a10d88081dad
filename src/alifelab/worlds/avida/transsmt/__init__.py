"""The TransSMT CPU, and the parasites that live in it."""
