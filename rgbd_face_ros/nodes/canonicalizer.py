"""faces/cropped -> faces/canonical: turn each face to the front, complete it, and resample it."""

from sensor_msgs.msg import Image, PointCloud2

from rgbd_face_ros import methods
from rgbd_face_ros.msg import FaceClouds
from rgbd_face_ros.nodes import drawing, messages, views
from rgbd_face_ros.nodes.stage import REPAIRABLE, Stage, wanted
from rgbd_face_ros.pipeline import warm_up


class Canonicalizer(Stage):
    def __init__(self) -> None:
        super().__init__("canonicalizer")
        self.faces = self.output(FaceClouds, "faces/canonical", REPAIRABLE)
        self.cloud = self.output(PointCloud2, "faces/canonical_points")
        self.image = self.output(Image, "faces/canonical_image")

    def prepare(self) -> None:
        warm_up(self.settings)

    def start(self) -> None:
        self.process(FaceClouds, "faces/cropped", self.canonicalize, "See face_cropper's log.")

    def canonicalize(self, cropped: FaceClouds) -> None:
        header, settings = cropped.header, self.settings
        faces = [methods.canonicalize(messages.face_of(each), settings) for each in cropped.faces]
        canonical = [messages.canonical_message(face) for face in faces]
        made_by = messages.settings_text(settings)
        self.faces.publish(FaceClouds(header=header, faces=canonical, settings=made_by))

        if wanted(self.cloud):
            self.cloud.publish(views.canonical_cloud(header, faces))
        if wanted(self.image):
            self.image.publish(messages.image_message(header, drawing.portraits(faces)))
