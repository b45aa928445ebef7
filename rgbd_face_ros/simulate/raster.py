"""Draws meshes into a depth buffer and a colour buffer."""

from dataclasses import dataclass

import numpy as np

from rgbd_face_ros.frame import Array, Camera
from rgbd_face_ros.geometry.rigid import transform
from rgbd_face_ros.jit import kernel
from rgbd_face_ros.simulate.light import Lighting, shade, vertex_normals
from rgbd_face_ros.simulate.mesh import MILLIMETRE, Mesh

_NEAREST = 0.05  # triangles that come closer to the camera are left out


@dataclass(frozen=True, eq=False)
class Canvas:
    """What a perfect camera would see."""

    camera: Camera
    nearness: Array  # (rows, columns) float32, 1 / z; 0 where nothing is
    color: Array  # (rows, columns, 4) uint8, as a mesh's texture

    @classmethod
    def blank(cls, camera: Camera, rows: int, columns: int) -> "Canvas":
        nearness = np.zeros((rows, columns), np.float32)
        return cls(camera, nearness, np.zeros((rows, columns, 4), np.uint8))

    def draw(self, mesh: Mesh, pose: Array, lighting: Lighting) -> None:
        points = transform(pose, mesh.points.reshape(-1, 3) * MILLIMETRE).reshape(mesh.points.shape)
        normals = vertex_normals(points, mesh.outward)
        shading = shade(points, normals, lighting, mesh.gloss, mesh.shadows)
        if mesh.glows:
            shading[..., 0] = 1
        nearness = 1 / np.maximum(points[..., 2], _NEAREST / 2)
        u = points[..., 0] * nearness * self.camera.fx + self.camera.cx
        v = points[..., 1] * nearness * self.camera.fy + self.camera.cy
        away = mesh.outward if mesh.solid else 0.0
        _fill(u, v, nearness, away, shading, mesh.texture, self.nearness, self.color)


@kernel
def _fill(
    u: Array,
    v: Array,
    near: Array,
    away: float,
    shading: Array,
    texture: Array,
    nearness: Array,
    color: Array,
) -> None:
    """Each cell of the grid is two right triangles, with their corners at (r, c).

    Triangles whose area has the sign of `away` are left out.
    """
    rows, columns = u.shape
    height, width = nearness.shape
    texels_down = (texture.shape[0] - 1) / (rows - 1)
    texels_across = (texture.shape[1] - 1) / (columns - 1)
    for row in range(rows - 1):
        for half in range(2 * (columns - 1)):
            step = 1 - 2 * (half & 1)
            r, c = row + (half & 1), (half + 1) >> 1
            r1, c1 = r + step, c + step
            ua, va = u[r1, c] - u[r, c], v[r1, c] - v[r, c]
            ub, vb = u[r, c1] - u[r, c], v[r, c1] - v[r, c]
            area = ua * vb - ub * va
            if (
                area == 0
                or area * away > 0
                or max(near[r, c], near[r1, c], near[r, c1]) > 1 / _NEAREST
            ):
                continue
            top = max(int(np.ceil(min(v[r, c], v[r1, c], v[r, c1]))), 0)
            bottom = min(int(np.floor(max(v[r, c], v[r1, c], v[r, c1]))), height - 1)
            left = max(int(np.ceil(min(u[r, c], u[r1, c], u[r, c1]))), 0)
            right = min(int(np.floor(max(u[r, c], u[r1, c], u[r, c1]))), width - 1)
            for y in range(top, bottom + 1):
                for x in range(left, right + 1):
                    a = ((x - u[r, c]) * vb - (y - v[r, c]) * ub) / area
                    b = ((y - v[r, c]) * ua - (x - u[r, c]) * va) / area
                    rest = 1 - a - b
                    if min(a, b, rest) < -1e-4:
                        continue
                    here = rest * near[r, c] + a * near[r1, c] + b * near[r, c1]
                    if here <= nearness[y, x]:
                        continue
                    nearness[y, x] = here
                    gain = rest * shading[r, c, 0] + a * shading[r1, c, 0] + b * shading[r, c1, 0]
                    shine = rest * shading[r, c, 1] + a * shading[r1, c, 1] + b * shading[r, c1, 1]
                    down = int((r + step * a) * texels_down + 0.5)
                    across = int((c + step * b) * texels_across + 0.5)
                    for channel in range(3):
                        color[y, x, channel] = min(
                            texture[down, across, channel] * gain + shine, 255
                        )
                    color[y, x, 3] = texture[down, across, 3]
