"""The topic-model method of Dong, Wang, Coenen and Huang (2020). It needs the `topics` extra."""
