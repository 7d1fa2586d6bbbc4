"""Bundle methods: cutting planes under the risk, and the duals that minimise over them."""
