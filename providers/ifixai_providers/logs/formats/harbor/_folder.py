"""A job's files, sorted into its trials."""

from collections.abc import Sequence
from contextlib import suppress

from ifixai import Unreadable
from ifixai_providers.logs.formats._agents import base_name, folder_of, has_keys, place_of
from ifixai_providers.logs.reading import Source

from ._atif import Cover
from ._layout import Kind, is_brief_config, kind_of, loose_trial, trial_above, trial_of
from ._records import JobConfig, JobResult, TrialConfig, TrialResult
from ._trial import Trial

_BY_NAME = {"result.json": Kind.TRIAL, "config.json": Kind.TRIAL_CONFIG}


class Folder:
    """`files` are those of the job itself."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.job: JobResult | None = None
        self.config = JobConfig()
        self.files: list[Source] = []
        self._trials: dict[str, Trial] = {}
        places = {place_of(source): source for source in sources}
        folders = {place: trial_above(place) for place in places}
        self._top = min((folder_of(f or p) for p, f in folders.items()), key=len, default="")
        for place, source in places.items():
            self._take(place, folders[place], source)
        for trial in self._trials.values():
            self._fill_in(trial)
        self.trials = list(self._trials.values())

    def _take(self, place: str, folder: str | None, source: Source) -> None:
        name = base_name(place)
        if folder:
            if "trajectory" in name and not _is_atif(source):
                return
            trial = self._trial(folder, source)
            if "trajectory" in name:
                trial.trajectories.append((place, source))
            elif not name.startswith("reward"):
                trial.verifier.append(source)
            elif folder_of(folder_of(place)) == folder:  # not the reward of one step among several
                trial.take_reward_file(source)
        elif name == "exception.txt":
            self._trial(folder_of(place), source)
        else:
            self._take_record(place, source)

    def _take_record(self, place: str, source: Source) -> None:
        kind = kind_of(head := source.head())
        if kind is None and folder_of(place) == self._top and is_brief_config(place, head):
            kind = Kind.JOB_CONFIG
        elif kind is None:  # too damaged to tell, which reading it will show
            in_trial = _BY_NAME.get(base_name(place), Kind.TRAJECTORY)
            kind = Kind.JOB if folder_of(place) == self._top else in_trial
        if kind is Kind.JOB:
            self.job = source.json(JobResult)
        elif kind is Kind.JOB_CONFIG:
            self.config = source.json(JobConfig)
        else:
            trial = self._trial(trial_of(place, kind) or loose_trial(place), source)
            try:
                if kind is Kind.TRIAL:
                    trial.take_result(source.json(TrialResult))
                elif kind is Kind.TRIAL_CONFIG:
                    trial.take_config(source.json(TrialConfig))
                else:
                    trial.trajectories.append((place, source))
            except Unreadable as error:
                trial.unread = str(error)
            return
        self.files.append(source)

    def _trial(self, place: str, source: Source) -> Trial:
        if place not in self._trials:
            self._trials[place] = Trial(base_name(place))
        self._trials[place].files.append(source)
        return self._trials[place]

    def _fill_in(self, trial: Trial) -> None:
        """What only the lesser files tell, when the trial's result is not there."""
        if trial.has_result:
            return
        for source in trial.files:
            if base_name(source.name) == "exception.txt":
                trial.take_traceback(source)
        if trial.trajectories and not trial.agent:
            with suppress(Unreadable):  # its sample will say so
                agent = trial.trajectories[0][1].json(Cover).agent
                trial.agent, trial.model = agent.name, trial.model or agent.model_name


def _is_atif(source: Source) -> bool:
    """Agents leave trajectories in their own formats too. A `trajectory.json` cut short is ours."""
    head = source.head()
    if kind_of(head) is Kind.TRAJECTORY or has_keys(head, "steps", "step_id", "source", depth=2):
        return True
    is_cut = len(head) == source.size and not head.rstrip().endswith((b"}", b"]"))
    return is_cut and base_name(source.name).startswith("trajectory.")
