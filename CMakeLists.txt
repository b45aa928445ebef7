cmake_minimum_required(VERSION 3.20)
project(rgbd_face_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/FaceCloud.msg
  msg/FaceClouds.msg
  msg/FaceIdentities.msg
  msg/FaceIdentity.msg
  srv/Forget.srv
  srv/ListPeople.srv
  action/Enroll.action
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

# CMake refuses to export NumPy's include folder from a virtual environment inside the checkout,
# where `make build` puts it. No other package needs it from us.
set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

# rosidl has already claimed the Python package's name, and Jazzy's ament_python_install_package
# cannot be called twice for one name. So the library goes into the generated folder.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE
)
install(DIRECTORY config DESTINATION ${python_dir}/${PROJECT_NAME})  # for `--config sparse_paper`
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

foreach(executable kinect_driver face_cropper canonicalizer recognizer pipeline)
  configure_file(scripts/node.in scripts/${executable} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/scripts/${executable} DESTINATION lib/${PROJECT_NAME})
endforeach()
install(PROGRAMS examples/greeter.py DESTINATION lib/${PROJECT_NAME} RENAME greeter)
install(PROGRAMS scripts/rgbd-face DESTINATION bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 900)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
