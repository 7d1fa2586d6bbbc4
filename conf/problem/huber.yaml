description: Robust regression with Huber's loss
target: solvers.losses.huber:Huber
