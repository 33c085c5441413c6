add_library(pinhole_bvh STATIC binary_tree.c build.c bvh.c collapse.c fit.c reinsert.c split.c split_spatial.c widen.c)
target_link_libraries(pinhole_bvh PUBLIC pinhole_platform)
# The same leaf must fall in the same bin wherever that is computed.
target_compile_options(pinhole_bvh PRIVATE -ffp-contract=off)
