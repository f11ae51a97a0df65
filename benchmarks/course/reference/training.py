import torch
from torch import nn

from grader import Matrix, Vector


def train(X: Matrix, y: Vector, steps: int) -> Vector:
    torch.manual_seed(0)
    inputs, targets = torch.tensor(X).float(), torch.tensor(y).float()
    net = nn.Sequential(nn.Linear(2, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1), nn.Flatten(0))
    optimizer = torch.optim.Adam(net.parameters(), 0.003)
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.mse_loss(net(inputs), targets).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
    return net(inputs).detach().numpy()
