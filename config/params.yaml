# Every setting, at its default. Copy this file, change what you need, and pass it as params_file:=FILE or --params-file FILE.
# An unknown key or a value out of range is an error.
/**:
  ros__parameters:
    store: ""              # The folder of the memory; empty for one per namespace under ~/.ros/scene_reasoning

    # Cameras (docs/cameras.md)
    camera: auto           # Or azure_kinect, kinect_v1, kinect_v2, openni2, realsense, orbbec, zed, oak
    # cameras: [front, rear]    # The namespaces of the cameras to use; by default, every camera found
    # topics:                   # What cannot be found automatically, for each camera; every key is optional
    #   front:
    #     color: /front/color/image_raw
    #     depth: /front/depth/image_raw
    #     color_info: /front/color/camera_info
    #     depth_info: /front/depth/camera_info
    #     frame: front_color_optical_frame    # Where the images' headers name another
    #     depth_scale: 0.001                  # Its own
    #     rectified: false                    # By default, true if the topic says rect
    fixed: false           # True for cameras that never move and have no transform to the map
    map_frame: map         # The frame that is fixed in the room
    depth_scale: 0.0       # Metres in one unit of depth, such as 0.00025; 0 goes by the encoding
    plausibility: true     # Check that calibration, gravity and poses agree with the pictures
    frame_rate: 4.0        # Most frames used from one camera, per second of header time
    max_skew: 0.05         # Most seconds between a colour image and its depth image
    best_effort: false     # Take images as best effort even from reliable publishers, as over a poor link
    image_size: 960        # Images with a longer side are shrunk to this, in pixels

    # Memory
    max_range: 6.0         # Depth beyond this shows only free space, in metres
    period: 10.0           # Seconds of header time in a time step; 0 closes steps only on request
    settle: 1.0            # Seconds without motion before a still camera's view counts
    voxel: 0.02            # Spacing of the point cloud, in metres
    budget: 0.0            # Megabytes that the store may take before old images go; 0 is no limit (docs/store.md)
    keep_free: 200.0       # Megabytes of free disk below which no more images are stored
    scores: ""             # A file of refitted scores for the object map (docs/changes.md)
    vocabulary: ""         # A YAML file that extends or replaces the nouns
    places: ""             # A YAML file of named zones, ignored zones and muted labels

    # Approach poses (docs/recipes.md)
    robot_radius: 0.3      # Of the circle around the robot's base, in metres
    reach: 1.0             # Metres from the robot's centre within which an approach pose should lie

    # Engines and models. A model is a Hugging Face name or a folder.
    captioner: grounded    # The engine that finds and words changes; or network
    captioner_weights: ""  # A weights file for the network captioner; empty for the shipped one
    engine: auto           # The engine that answers questions: program, transvqa3d, vlm, or auto for the first and then the others
    vqa_weights: ""        # A weights file for transvqa3d; empty for the shipped one
    vlm_url: ""            # An OpenAI-compatible server that is sent pictures for what the map cannot tell; empty for none
    vlm_model: ""          # The model to ask for there, if the server has several or insists on a name
    vlm_timeout: 30.0      # Most seconds to wait for it
    segmenter_model: facebook/sam2.1-hiera-tiny
    naming_model: google/siglip2-base-patch16-224
    device: auto           # Or cpu, cuda, cuda:N
    threads: 2             # Most CPU threads that a network uses
