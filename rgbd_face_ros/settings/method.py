"""The settings of detection and recognition."""

from dataclasses import dataclass
from typing import Any

from rgbd_face_ros.settings.declare import Checked, setting


@dataclass(frozen=True)
class Settings(Checked):
    """`node` names the node that owns each setting."""

    max_distance: float = setting(
        1.8,
        "Faces farther from the camera than this are not looked for.",
        limits=(0.5, 4.0),
        unit="metres",
        node="face_cropper",
    )
    max_faces: int = setting(
        10, "The most faces reported for one frame.", limits=(1, 32), node="face_cropper"
    )
    method: str = setting(
        "default",
        "How faces are made canonical and compared.",
        choices=("default", "sparse_paper", "pca_svm"),
        node="canonicalizer",
    )
    reference: str = setting(
        "",
        "A reference face from `rgbd-face build-reference`. Empty for the packaged one.",
        node="canonicalizer",
    )
    icp_iterations: int = setting(
        6,
        "Iterations of registration to the reference face.",
        limits=(0, 100),
        node="canonicalizer",
    )
    symmetric_filling: bool = setting(
        True, "Fill what was not seen from the other half of the face.", node="canonicalizer"
    )
    delta: float = setting(
        0.002,
        "A mirrored point is dropped when a measured one is nearer than this.",
        limits=(0.0, 0.02),
        unit="metres",
        node="canonicalizer",
    )
    lambda_: float = setting(
        0.05, "The lasso's penalty. Higher is sparser.", limits=(0.0001, 1.0), node="recognizer"
    )
    min_confidence: float = setting(
        0.98,
        "A face below this confidence is unknown. Lowering it names strangers.",
        limits=(0.0, 1.0),
        node="recognizer",
    )

    def canonical(self) -> dict[str, Any]:
        """The settings that shape a canonical face, by field name."""
        fields = self.__dataclass_fields__.values()
        names = [field.name for field in fields if field.metadata["node"] == "canonicalizer"]
        return {name: getattr(self, name) for name in names}
