"""Where frames come from: images, clouds, folders, bags, a Kinect and the simulator."""
