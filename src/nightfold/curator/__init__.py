"""The optional language model. It reads a packet and answers with operations; code checks each."""
