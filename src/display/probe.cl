// Writes a pattern that shows whether pixels, their places and their channels reach OpenGL.
kernel void probe(write_only image2d_t image) {
    int width = get_image_width(image), index = (int)get_global_id(0);
    if (index < width * get_image_height(image))
        write_imagef(image, (int2)(index % width, index / width), (float4)(index, 64, 128, 255) / 255.0f);
}
