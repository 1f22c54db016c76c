"""Optimisers, their schedules and states, and the orders in which data is loaded."""
import collections

import torch
from _show import refused
from torch import nn, optim
from torch.optim import lr_scheduler as schedules
from torch.utils import data

target = torch.tensor([0.5, 2.0])


def descend(optimizer, w, steps):
    def closure():
        optimizer.zero_grad()
        loss = (w - target).cosh().sum()
        loss.backward()
        return loss

    for _ in range(steps):
        optimizer.step(closure)


for kind, settings in [
    (optim.SGD, dict(momentum=0.5, maximize=True, lr=1e-3)), (optim.Adam, dict(amsgrad=True, betas=(0.5, 0.5))),
    (optim.AdamW, {}), (optim.Adamax, dict(weight_decay=0.1)), (optim.NAdam, {}), (optim.RAdam, {}),
    (optim.Adadelta, dict(lr=9.0)), (optim.Adagrad, dict(lr_decay=0.1, initial_accumulator_value=1)),
    (optim.RMSprop, dict(momentum=0.3, centered=True)),
]:
    w = torch.tensor([1.0, -1.0], requires_grad=True)
    first, resumed = kind([w], **{"lr": 0.1, **settings}), kind([w])
    descend(first, w, 4)
    resumed.load_state_dict(first.state_dict())
    descend(resumed, w, 3)
    print(kind.__name__, w.tolist(), sorted(resumed.defaults), resumed.state_dict()["state"][0].get("step"))
print(first, first.state_dict()["param_groups"][0]["params"])
w = torch.tensor([1.0, 1.0], requires_grad=True)
descend(optim.LBFGS([w], lr=0.5, max_iter=3, history_size=2), w, 2)
print(w.tolist())

for schedule in [
    lambda o: schedules.StepLR(o, 3, 0.5), lambda o: schedules.MultiStepLR(o, [2, 2, 5]), lambda o: schedules.ExponentialLR(o, 0.9),
    lambda o: schedules.LambdaLR(o, lambda n: 1 / (n + 1)), lambda o: schedules.MultiplicativeLR(o, lambda n: 0.8),
    schedules.ConstantLR, schedules.LinearLR, lambda o: schedules.PolynomialLR(o, power=2),
    lambda o: schedules.CosineAnnealingLR(o, 3, 0.1), lambda o: schedules.CosineAnnealingWarmRestarts(o, 2, 2),
    lambda o: schedules.OneCycleLR(o, 2.0, 9), lambda o: schedules.OneCycleLR(o, 2.0, None, 3, 3, 0.25, "linear", three_phase=True),
    lambda o: schedules.SequentialLR(o, [schedules.LinearLR(o, total_iters=2), schedules.CosineAnnealingLR(o, 6)], [3]),
    lambda o: schedules.ChainedScheduler([schedules.ConstantLR(o), schedules.ExponentialLR(o, 0.5)]),
    lambda o: schedules.CyclicLR(o, 0.1, 1.0, 2, 1, "triangular2"), lambda o: schedules.CyclicLR(o, 0.1, 1.0, 3, mode="exp_range", gamma=0.9),
    lambda o: schedules.CyclicLR(o, 0.1, 1.0, 2, scale_fn=lambda n: 1 / n, cycle_momentum=False),
    lambda o: schedules.ReduceLROnPlateau(o, patience=1, cooldown=1, min_lr=0.05),
]:
    optimizer = optim.SGD([torch.zeros(1)], lr=1.0, momentum=0.9)
    scheduler, rates = schedule(optimizer), []
    for loss in [3, 2, 2, 2, 2, 2, 2, 1]:
        rates.append(float(optimizer.param_groups[0]["lr"]))
        optimizer.step()
        scheduler.step(*[loss] * isinstance(scheduler, schedules.ReduceLROnPlateau))
        scheduler.load_state_dict(scheduler.state_dict())
    print(type(scheduler).__name__, *[f"{x:.6f}" for x in rates + scheduler.get_last_lr()], optimizer.param_groups[0]["momentum"])

for schedule in [
    lambda o: schedules.StepLR(o, 2), lambda o: schedules.CosineAnnealingLR(o, 4), lambda o: schedules.LambdaLR(o, lambda n: n + 0.5),
]:
    scheduler = schedule(optim.SGD([torch.zeros(1)], lr=1.0))
    print([(scheduler.step(epoch), f"{scheduler.get_last_lr()[0]:.6f}")[1] for epoch in (0, 3, 1, 1, None)])

w = torch.ones(2, requires_grad=True)
optimizer, scaler = optim.SGD([w], lr=0.1), torch.amp.GradScaler("cpu", growth_interval=2)
for factor in [1.0, float("inf"), 2.0, 3.0]:
    optimizer.zero_grad()
    scaler.scale((w * factor).sum()).backward()
    scaler.unscale_(optimizer)
    nn.utils.clip_grad_value_(w, 2.5)
    scaler.step(optimizer)
    scaler.update()
    print(w.tolist(), scaler.get_scale())
nn.utils.vector_to_parameters(target * 2, [w])
print(nn.utils.parameters_to_vector([w, w]).tolist())


class Stream(data.IterableDataset):
    def __iter__(self):
        return (collections.namedtuple("Item", "n name")(n, str(n)) for n in range(3))


torch.manual_seed(0)
numbers, own = data.TensorDataset(torch.arange(7)), torch.Generator().manual_seed(1)
parts = data.random_split(numbers, [0.6, 0.4])
for loader in [
    data.DataLoader(parts[0], 2, True), data.DataLoader(parts[1] + numbers, 4, drop_last=True),
    data.DataLoader(numbers, 4, True, generator=own), data.DataLoader(numbers, 3, sampler=data.RandomSampler(numbers, True, 4)),
    data.DataLoader(numbers, 3, sampler=data.SubsetRandomSampler([1, 3, 5])),
    data.DataLoader(numbers, 5, sampler=data.WeightedRandomSampler([1, 0, 5, 2], 5)),
    data.DataLoader(numbers, batch_sampler=data.BatchSampler(data.SequentialSampler(numbers), 5, False)),
    data.DataLoader(data.Subset(numbers, [6, 2]), None),
]:
    print(len(loader), [[batch.tolist() for (batch,) in loader] for epoch in range(2)])
print(list(data.DataLoader(Stream(), 2)), torch.rand(1))
refused(
    lambda: optim.Adam([w], betas=(1, 0)), lambda: optim.RMSprop([w], lr=-1), lambda: optim.SGD([w], eps=1),
    lambda: first.load_state_dict(optim.SGD([w, target]).state_dict()), lambda: data.random_split(numbers, [3, 3]),
    lambda: data.DataLoader(numbers, shuffle=True, sampler=[0]), lambda: schedules.OneCycleLR(optimizer, 1.0),
)


class Batched(data.TensorDataset):
    def __getitems__(self, indices):
        return [10 * index for index in indices]


schedule = schedules.MultiStepLR(optim.SGD([torch.ones(1, requires_grad=True)]), [1, 1, 3])
print(list(data.DataLoader(Batched(torch.ones(2)), 2)), schedule.state_dict()["milestones"])
