"""Places a view among the stored keyframes, and finds the map frame again when it has jumped."""

from scene_reasoning.fusion.align import levelled
from scene_reasoning.fusion.epochs import Epoch, implied
from scene_reasoning.fusion.gallery import Gallery, best_covering
from scene_reasoning.fusion.landmarks import locate
from scene_reasoning.fusion.placing import Fit, fit_near, within_error
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.geometry import separation, transform
from scene_reasoning.scene.view import View

SURE = 1.5
"""The score that a fit needs to overrule the reported pose."""
SEARCHED_KEYFRAMES = 24


class Locator:
    def __init__(self, gallery: Gallery, epoch: Epoch) -> None:
        self._gallery, self._epoch = gallery, epoch

    def place(self, view: View, map_from_camera: Pose, at: int) -> tuple[Fit, bool]:
        """The view's fit, and whether a new epoch began with it."""
        view.pose = levelled(view)
        fit = self._fit(view, view.pose, at)
        found = self._search(view, map_from_camera, at, fit) if fit.score < SURE else None
        jumped = found is not None and not within_error(found.pose, view.pose)
        if found and jumped:
            self._epoch.begin(implied(map_from_camera, found.pose))
        fit = found or fit
        if fit.score >= SURE:
            self._epoch.learn(map_from_camera, fit.pose)
        return fit, jumped

    def _fit(self, view: View, start: Pose, at: int) -> Fit:
        """Against the first keyframes of the place, so that corrections do not chain, and the latest, which looks most like it."""
        points = transform(start, view.sample)
        stored = self._gallery.around(points, at)
        latest = best_covering(points, start, stored, most=1)
        first = best_covering(points, start, sorted(stored, key=lambda key: key.id), most=2)
        fit = fit_near(view, start, [self._gallery.view(one) for one in dict.fromkeys(key.id for key in latest + first)])
        if fit.alignment == "failed":
            return fit_near(view, start, [self._gallery.view(key.id) for key in latest])
        if fit.alignment == "fresh":
            unsaved = [one.keyframe for one in self._gallery.unsaved.values() if one.keyframe.alignment != "failed"]
            return fit_near(view, start, [self._gallery.view(key.id) for key in best_covering(points, start, unsaved, most=3)])
        return fit

    def _search(self, view: View, map_from_camera: Pose, at: int, doubted: Fit) -> Fit | None:
        """A sure fit somewhere else: under a rival link to the map, or, when the view contradicts the map, wherever its corners are."""
        guesses = [rival @ map_from_camera for rival in self._epoch.rivals]
        if doubted.alignment == "failed":
            stored = self._gallery.around(view.pose[:3, 3] + [[-50], [50]], at)
            stored.sort(key=lambda key: (apart := separation(key.world_from_camera, view.pose))[0] + apart[1] / 45)
            located = (locate(view, self._gallery.view(key.id)) for key in stored[:SEARCHED_KEYFRAMES])
            guesses += [pose for pose in located if pose is not None][:3]
        for guess in guesses:
            fit = self._fit(view, guess, at)
            level = within_error(implied(map_from_camera, fit.pose) @ map_from_camera, fit.pose)
            if fit.score >= max(SURE, doubted.score + 0.3) and fit.overlap > 0.3 and level:
                return fit
        return None
