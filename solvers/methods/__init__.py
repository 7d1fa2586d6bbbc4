"""The solvers, one folder a family. No problem imports one."""
