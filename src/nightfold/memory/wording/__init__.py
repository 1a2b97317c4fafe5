"""What an entry is, by its words, in seven languages: a rule, a log, a lesson."""
