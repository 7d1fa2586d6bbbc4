"""The methods that sbp-2012 compares on the kernel SVM."""
