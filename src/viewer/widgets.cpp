#include "viewer/widgets.h"

#include "image/color.h"

extern "C" {
#include "base/log.h"
}

#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <cmath>
#include <cstdio>
#include <unistd.h>
#include <utility>

namespace {

float current_scale;
double frame_time;

const std::pair<ImGuiKey, int> EDITING_KEYS[] = {
    {ImGuiKey_LeftArrow, GLFW_KEY_LEFT},
    {ImGuiKey_RightArrow, GLFW_KEY_RIGHT},
    {ImGuiKey_Home, GLFW_KEY_HOME},
    {ImGuiKey_End, GLFW_KEY_END},
    {ImGuiKey_Delete, GLFW_KEY_DELETE},
    {ImGuiKey_Backspace, GLFW_KEY_BACKSPACE},
    {ImGuiKey_Enter, GLFW_KEY_ENTER},
    {ImGuiKey_Escape, GLFW_KEY_ESCAPE},
    {ImGuiKey_A, GLFW_KEY_A},
};

// Falls back on Dear ImGui's own font. Rows are equally high with any of them.
void font_load(float pixels) {
    static const char *const paths[] = {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
                                        "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
                                        "/usr/share/fonts/TTF/DejaVuSans.ttf",
                                        "/System/Library/Fonts/Supplemental/Arial.ttf"};
    static const ImWchar latin_greek_cyrillic[] = {0x20, 0x17f, 0x370, 0x4ff, 0};
    ImFontAtlas *fonts = ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.SizePixels = pixels;
    config.OversampleH = 2;
    fonts->Clear();
    for (const char *path : paths)
        if (fonts->Fonts.empty() && access(path, R_OK) == 0)
            fonts->AddFontFromFileTTF(path, pixels, &config, latin_greek_cyrillic);
    if (fonts->Fonts.empty())
        fonts->AddFontDefault(&config);
}

void style_set(float scale) {
    ImGuiStyle style;
    style.WindowRounding = 6;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 3;
    style.WindowBorderSize = 0;
    style.ScrollbarSize = 10;
    style.ScaleAllSizes(scale);
    const auto grey = [](float value, float alpha) { return ImVec4(value, value, 1.08f * value, alpha); };
    ImVec4 *colors = style.Colors;
    colors[ImGuiCol_WindowBg] = grey(0.08f, 0.92f);
    colors[ImGuiCol_TextDisabled] = grey(0.62f, 1);
    colors[ImGuiCol_FrameBg] = colors[ImGuiCol_Button] = grey(0.2f, 1);
    colors[ImGuiCol_Header] = grey(0.27f, 1);
    for (int color : {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                      ImGuiCol_ButtonActive, ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive})
        colors[color] = grey(0.34f, 1);
    colors[ImGuiCol_SliderGrab] = colors[ImGuiCol_SliderGrabActive] = ImVec4(0.58f, 0.36f, 0.12f, 1);
    for (int color : {ImGuiCol_CheckMark, ImGuiCol_PlotLines, ImGuiCol_PlotHistogram})
        colors[color] = ImVec4(0.85f, 0.55f, 0.2f, 1);
    ImGui::GetStyle() = style;
    font_load(std::round(14 * scale));
    ImGui_ImplOpenGL3_DestroyDeviceObjects(); // the next frame makes them again, with this font
    current_scale = scale;
}

void tone_push(Tone tone) {
    ImGui::PushStyleColor(
        ImGuiCol_Text, tone == TONE_ALARM ? ImVec4(1, 0.45f, 0.4f, 1)
                                          : ImGui::GetStyleColorVec4(
                                                tone == TONE_FAINT ? ImGuiCol_TextDisabled : ImGuiCol_Text));
}

} // namespace

bool widgets_create(void) {
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = io.LogFilename = nullptr;
    for (const auto &[key, code] : EDITING_KEYS)
        io.KeyMap[key] = code;
    current_scale = 0;
    if (ImGui_ImplOpenGL3_Init("#version 330 core"))
        return true;
    ImGui::DestroyContext();
    return false;
}

void widgets_destroy(void) {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

void widgets_feed(const Event *event) {
    ImGuiIO &io = ImGui::GetIO();
    io.MousePos = ImVec2(event->x, event->y);
    io.MouseWheel += event->wheel;
    if (event->kind == EVENT_BUTTON)
        io.MouseDown[event->code] = event->down;
    else if (event->kind == EVENT_KEY)
        io.KeysDown[event->code] = event->down;
    else if (event->kind == EVENT_TEXT && widgets_typing())
        io.AddInputCharacter(event->code);
    if (event->kind == EVENT_BUTTON || event->kind == EVENT_KEY) {
        io.KeyCtrl = event->modifiers & GLFW_MOD_CONTROL;
        io.KeyShift = event->modifiers & GLFW_MOD_SHIFT;
    }
}

bool widgets_cover(float x, float y) {
    const ImGuiContext &context = *ImGui::GetCurrentContext();
    for (const ImGuiWindow *box : context.Windows)
        if (box->Active && !(box->Flags & ImGuiWindowFlags_NoMouseInputs) &&
            box->Rect().Contains(ImVec2(x, y)))
            return true;
    return !context.OpenPopupStack.empty() || widgets_typing();
}

// ImGuiIO::WantTextInput lags two frames behind, and would swallow a key that follows Enter closely.
bool widgets_typing(void) {
    const ImGuiContext &context = *ImGui::GetCurrentContext();
    return context.ActiveId != 0 && context.WantTextInputNextFrame == 1;
}

void widgets_frame_begin(const uint32_t size[2], float scale, double now) {
    if (scale != current_scale)
        style_set(scale);
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = ImVec2(static_cast<float>(size[0]), static_cast<float>(size[1]));
    io.DeltaTime = ImClamp(static_cast<float>(now - frame_time), 1e-4f, 1.0f);
    frame_time = now;
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
}

bool widgets_frame_end(void) {
    ImGui::Render();
    for (const ImGuiWindow *box : ImGui::GetCurrentContext()->Windows)
        if (box->Active && box->Appearing)
            return false;
    return true;
}

void widgets_draw(void) {
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void widgets_box_begin(const char *id, Place place, float width) {
    static const ImVec2 anchors[] = {{0, 0}, {1, 0}, {0.5f, 0.5f}, {0.5f, 1}};
    const float margin = 8 * current_scale;
    const ImVec2 window = ImGui::GetIO().DisplaySize, anchor = anchors[place];
    const ImVec2 room(ImMax(window.x - 2 * margin, 1.0f), ImMax(window.y - 2 * margin, 1.0f));
    width = ImMin(width * current_scale, room.x);
    ImGui::SetNextWindowPos(ImVec2(margin + anchor.x * room.x, margin + anchor.y * room.y), 0, anchor);
    ImGui::SetNextWindowSizeConstraints(ImVec2(width, 0), ImVec2(width, room.y));
    const bool passive = place >= PLACE_CENTRE;
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     (passive ? ImGuiWindowFlags_NoInputs : ImGuiWindowFlags_NoBringToFrontOnFocus));
    ImGui::PushItemWidth(0.55f * width);
}

void widgets_box_end(void) {
    ImGui::PopItemWidth();
    ImGui::End();
}

void widget_line(Tone tone, const char *text) {
    tone_push(tone);
    ImGui::TextUnformatted(text);
    ImGui::PopStyleColor();
}

void widget_text(Tone tone, const char *text) {
    ImGui::PushTextWrapPos();
    widget_line(tone, text);
    ImGui::PopTextWrapPos();
}

void widget_pair(const char *left, const char *right, float left_width) {
    widget_line(TONE_PLAIN, left);
    ImGui::SameLine(left_width * current_scale);
    widget_text(TONE_FAINT, right);
}

void widget_graph(const float *values, int count, const char *caption) {
    ImGui::PlotLines("##graph", values, count, 0, caption, 0, FLT_MAX,
                     ImVec2(ImGui::GetContentRegionAvail().x, 40 * current_scale));
}

void widget_progress(float part) {
    ImGui::ProgressBar(part, ImVec2(-1, 6 * current_scale), "");
}

void widget_same_line(void) {
    ImGui::SameLine();
}

bool widget_section(const char *title, bool starts_open) {
    return ImGui::CollapsingHeader(title, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
}

bool widget_button(const char *label) {
    return ImGui::Button(label, ImVec2(ImGui::CalcItemWidth(), 0));
}

bool widget_checkbox(const char *label, bool *value) {
    return ImGui::Checkbox(label, value);
}

bool widget_slider(const char *label, float *value, Slider slider, float low, float high) {
    if (!ImGui::SliderFloat(label, value, slider.least, slider.most, slider.format,
                            slider.scale == SCALE_LOGARITHMIC ? ImGuiSliderFlags_Logarithmic : 0))
        return false;
    *value = std::fmin(std::fmax(*value, low), high);
    return true;
}

bool widget_color(const char *label, float rgb[3]) {
    float shown[3];
    for (int i = 0; i < 3; i++)
        shown[i] = color_to_srgb(rgb[i]);
    if (!ImGui::ColorEdit3(label, shown, ImGuiColorEditFlags_NoOptions | ImGuiColorEditFlags_NoDragDrop))
        return false;
    for (int i = 0; i < 3; i++)
        rgb[i] = ImSaturate(color_from_srgb(shown[i]));
    return true;
}

bool widget_menu(const char *label, uint32_t *index, const char *const *names, uint32_t count,
                 const char *none) {
    char text[128];
    const auto name_of = [&](uint32_t item) {
        const char *name = item < count ? names[item] : none;
        if (name && *name)
            std::snprintf(text, sizeof text, "%s", name);
        else
            std::snprintf(text, sizeof text, "number %u", item);
        text_make_printable(text);
        return text;
    };
    if (!ImGui::BeginCombo(label, name_of(*index)))
        return false;
    bool chosen = false;
    for (uint32_t i = none ? UINT32_MAX : 0; i != count; i++) { // NONE wraps round to 0
        ImGui::PushID(static_cast<int>(i));
        if (ImGui::Selectable(name_of(i), i == *index)) {
            *index = i;
            chosen = true;
        }
        ImGui::PopID();
    }
    ImGui::EndCombo();
    return chosen;
}

bool widget_label_fits(const char *label) {
    return ImGui::CalcItemWidth() + ImGui::GetStyle().ItemInnerSpacing.x + ImGui::CalcTextSize(label).x <=
           ImGui::GetContentRegionAvail().x;
}
