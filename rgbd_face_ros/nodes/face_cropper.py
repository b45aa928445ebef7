"""points -> faces/cropped: find the faces of a cloud, follow them, and cut them out."""

from sensor_msgs.msg import Image, PointCloud2

from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.msg import FaceClouds
from rgbd_face_ros.nodes import drawing, messages, views
from rgbd_face_ros.nodes.stage import REPAIRABLE, Stage, wanted
from rgbd_face_ros.pipeline import warm_up
from rgbd_face_ros.sources.clouds import frame_from_cloud


class FaceCropper(Stage):
    def __init__(self) -> None:
        super().__init__("face_cropper")
        self.cropper = Cropper(self.settings)
        self.faces = self.output(FaceClouds, "faces/cropped", REPAIRABLE)
        self.cloud = self.output(PointCloud2, "faces/cropped_points")
        self.image = self.output(Image, "faces/image")
        self.labels = views.Labels(self)

    def prepare(self) -> None:
        self.get_logger().info("Loading the kernels. The very first start also compiles them.")
        warm_up(self.settings)

    def start(self) -> None:
        cure = "Start kinect_driver, or remap points to a camera's cloud."
        self.process(PointCloud2, "points", self.crop, cure)

    def stop(self) -> None:
        self.labels.follow(False)

    def crop(self, cloud: PointCloud2) -> None:
        header, frame = cloud.header, frame_from_cloud(cloud)
        self.cropper.settings = self.settings
        faces = self.cropper.crop(frame)
        cropped = [messages.face_message(header, face) for face in faces]
        self.faces.publish(FaceClouds(header=header, faces=cropped))

        if wanted(self.cloud):
            self.cloud.publish(views.cropped_cloud(header, faces))
        self.labels.follow(wanted(self.image))
        if wanted(self.image):
            labelled = [(face.pose, self.labels.names.get(face.track_id)) for face in faces]
            self.image.publish(messages.image_message(header, drawing.annotated(frame, labelled)))
