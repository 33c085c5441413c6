#include "base/log.h"
#include "viewer/panel_parts.h"
#include "viewer/state.h"
#include "viewer/widgets.h"

#include <math.h>
#include <stdio.h>

static bool fraction_build(const char *label, float *value) {
    return widget_slider(label, value, 0, 1, "%.2f", SCALE_LINEAR);
}

// The factor is radiance, which people think of as a colour and a strength.
static bool emission_build(float emissive[3]) {
    float before = fmaxf(emissive[0], fmaxf(emissive[1], emissive[2])), strength = before, color[3];
    for (int i = 0; i < 3; i++)
        color[i] = before > 0 ? emissive[i] / before : 1;
    bool changed = widget_slider("emission", &strength, 0, 1000, "%.2f", SCALE_LOGARITHMIC);
    changed |= before > 0 && widget_color("its colour", color);
    // The colour is normalised again, or dragging a dark one would dim the light in every frame.
    float peak = fmaxf(color[0], fmaxf(color[1], color[2]));
    for (int i = 0; i < 3 && changed && peak > 0; i++)
        emissive[i] = color[i] / peak * strength;
    return changed;
}

static bool surface_build(MaterialFactors *factors) {
    bool changed = widget_color("base colour", factors->base_color);
    if (factors->flags & MATERIAL_UNLIT)
        return changed;
    if (!(factors->flags & MATERIAL_SPECULAR_GLOSSINESS))
        changed |= fraction_build("metallic", &factors->metallic);
    changed |= fraction_build("roughness", &factors->roughness);
    changed |= fraction_build("specular", &factors->specular);
    changed |= fraction_build("transmission", &factors->transmission);
    changed |= widget_slider("IOR", &factors->ior, 1, 3, "%.2f", SCALE_LINEAR);
    changed |= emission_build(factors->emissive);
    if (factors->flags & (MATERIAL_ALPHA_BLEND | MATERIAL_ALPHA_MASK))
        changed |= fraction_build("alpha", &factors->base_color[3]);
    return changed;
}

static bool passes_build(MaterialFactors *factors) {
    bool changed = fraction_build("clearcoat", &factors->clearcoat);
    changed |= fraction_build("its roughness##coat", &factors->clearcoat_roughness);
    changed |= widget_color("sheen", factors->sheen_color);
    changed |= fraction_build("its roughness##sheen", &factors->sheen_roughness);
    changed |= fraction_build("iridescence", &factors->iridescence);
    changed |=
        widget_slider("its thickness", &factors->iridescence_thickness_max, 0, 1200, "%.0f nm", SCALE_LINEAR);
    changed |= fraction_build("anisotropy", &factors->anisotropy);
    changed |=
        widget_slider("its rotation", &factors->anisotropy_rotation, 0, 3.1416f, "%.2f rad", SCALE_LINEAR);
    changed |= widget_color("specular tint", factors->specular_color);
    changed |= fraction_build("translucency", &factors->diffuse_transmission);
    changed |= widget_slider("normal map", &factors->normal_scale, 0, 4, "%.2f", SCALE_LINEAR);
    return changed;
}

static bool volume_build(MaterialFactors *factors, float scene_radius) {
    bool solid = factors->flags & MATERIAL_SOLID;
    bool changed = widget_checkbox("solid", &solid);
    factors->flags = solid ? factors->flags | MATERIAL_SOLID : factors->flags & ~(u32)MATERIAL_SOLID;
    if (solid) {
        changed |= widget_color("tint", factors->attenuation_color);
        changed |= widget_slider("tint distance", &factors->attenuation_distance, 0, scene_radius, "%.4f",
                                 SCALE_LOGARITHMIC);
        changed |= widget_slider("dispersion", &factors->dispersion, 0, 5, "%.2f", SCALE_LINEAR);
    }
    return changed;
}

void panel_material_build(Viewer *viewer) {
    Content *content = &viewer->content;
    const char *name = viewer->stage.scene.materials[content->selected].name;
    MaterialFactors *factors = &content->drafts[content->selected];
    char heading[128];
    snprintf(heading, sizeof heading, "Material %u%s%s", content->selected, name ? ": " : "",
             name ? name : "");
    text_make_printable(heading);

    widgets_box_begin("material", PLACE_RIGHT, 270);
    widget_line(TONE_PLAIN, heading);
    bool changed = surface_build(factors), lit = !(factors->flags & MATERIAL_UNLIT);
    if (lit && widget_section("Layers", false))
        changed |= passes_build(factors);
    if (lit && widget_section("Volume", false))
        changed |= volume_build(factors, content->radius);
    content->wishes.materials |= changed;
    widget_line(TONE_FAINT, "Times the textures. R reverts.");
    widgets_box_end();
}
