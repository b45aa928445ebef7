# A hole-filled, up-sampled RGB-D image, PCA and a multi-class SVM. docs/method.md has the steps.
# It does not correct the pose, so enrol people from each side that they will be seen from.
/**:
  ros__parameters:
    method: pca_svm
