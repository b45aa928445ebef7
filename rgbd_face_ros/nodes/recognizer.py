"""faces/canonical -> face_identity: compare each face with the gallery."""

from visualization_msgs.msg import MarkerArray

from rgbd_face_ros.gallery.database import default_path
from rgbd_face_ros.msg import FaceClouds, FaceIdentities, FaceIdentity
from rgbd_face_ros.nodes import messages, views
from rgbd_face_ros.nodes.gallery_services import GalleryServices
from rgbd_face_ros.nodes.gallery_watch import GalleryWatch
from rgbd_face_ros.nodes.stage import Stage, wanted
from rgbd_face_ros.pipeline import warm_up
from rgbd_face_ros.sources.image_messages import stamp_of

_BACKLOG = 64  # a slow subscriber may fall this many messages behind


class RecognizerNode(Stage):
    def __init__(self) -> None:
        super().__init__("recognizer")
        self.identity = self.output(FaceIdentity, "face_identity", _BACKLOG)
        self.identities = self.output(FaceIdentities, "face_identities", _BACKLOG)
        self.markers = self.output(MarkerArray, "faces/markers")
        self.watch = GalleryWatch(self.graph.gallery or default_path(), self.settings, self.health)
        if self.graph.allow_enrollment:
            self.gallery_services = GalleryServices(self, self.watch)

    def prepare(self) -> None:
        warm_up(self.settings)

    def start(self) -> None:
        self.watch.start()
        if recognizer := self.watch.recognizer:
            self.get_logger().info(f"Ready. People in {self.watch.path}: {len(recognizer.names)}.")
        self.process(FaceClouds, "faces/canonical", self.recognize, "See canonicalizer's log.")

    def stop(self) -> None:
        self.watch.stop()

    def recognize(self, canonical: FaceClouds) -> None:
        header = canonical.header
        settings = messages.with_settings_text(self.settings, canonical.settings)
        faces = [messages.canonical_of(each) for each in canonical.faces]
        identities = self.watch.recognize(faces, stamp_of(canonical), settings)
        answers = [messages.identity_message(header, each) for each in identities]
        for answer in answers:
            self.identity.publish(answer)
        self.identities.publish(FaceIdentities(header=header, identities=answers))

        if wanted(self.markers):
            self.markers.publish(views.markers(header, answers))
