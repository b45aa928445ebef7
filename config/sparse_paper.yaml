# Li, Mian, Liu and Krishna, "Using Kinect for face recognition under varying poses, expressions,
# illumination and disguise" (WACV 2013), with the paper's values. docs/method.md has the steps.
/**:
  ros__parameters:
    method: sparse_paper
    icp_iterations: 6
    symmetric_filling: true
    delta: 0.002
    lambda: 0.05
