// A shader that is wrong, or wrongly called, gets an error that names the cause.
#include "fixture.hpp"
#include "support/scratch_folder.hpp"

#include <spirv-tools/optimizer.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace test {
namespace {

constexpr const char* copy_glsl = R"(#version 450
    layout(constant_id = 0) const uint width = 1;
    layout(binding = 0) buffer source { uint header[4]; uint from[]; };
    layout(binding = 2) buffer target { uint to[]; };
    layout(push_constant) uniform step { uint first; float scale; };
    void main() { to[0] = uint(from[first] * scale) + width; })";

class shader_errors : public vulkan_test {
protected:
    template <class Call>
    static void expect_refusal(const std::string& cause, Call call) {
        EXPECT_TRUE(throws<weft::invalid_argument>(cause, call));
    }

    const scratch_folder folder;
};

TEST_F(shader_errors, files) {
    const std::string_view spirv = weft::detail::vulkan_impl::bytes_of(
        weft::detail::vulkan_impl::compile_glsl(copy_glsl, "copy"));
    const auto load = [&](const std::string& name, std::string_view bytes) {
        return [=, this] { weft::shader::from_file(folder.write(name, bytes)); };
    };
    EXPECT_NO_THROW(load("whole.comp.spv", spirv)());
    EXPECT_NO_THROW(load("WINDOWS.COMP", "\xef\xbb\xbf#version 450\r\nvoid main() {}\r\n")());
    for (const std::size_t lost : {1u, 4u, 400u})
        expect_refusal("cut.spv is cut off", load("cut.spv", spirv.substr(0, spirv.size() - lost)));
    expect_refusal("empty.spv is not SPIR-V", load("empty.spv", ""));
    expect_refusal("text.spv is not SPIR-V", load("text.spv", copy_glsl));
    expect_refusal("typo.comp:3: 'flaot'",
                   load("typo.comp", "#version 450\nvoid main() {\n    flaot x;\n}\n"));
    expect_refusal("entry point", load("bare.glsl", "#version 450\n"));
    expect_refusal("missing.spv: No such file", [] { weft::shader::from_file("missing.spv"); });
    expect_refusal("Is a directory", [] { weft::shader::from_file("."); });
}

// Its branch lacks the merge instruction that structured control flow demands.
TEST_F(shader_errors, only_a_shader_that_is_loaded_unvalidated_may_break_the_validators_rules) {
    std::vector<u32> words;
    ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_0)
                    .Assemble(R"(
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %block BufferBlock
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %action = OpTypeFunction %void
        %block = OpTypeStruct %uint
        %to_block = OpTypePointer Uniform %block
        %to_uint = OpTypePointer Uniform %uint
        %data = OpVariable %to_block Uniform
        %zero = OpConstant %uint 0
        %seven = OpConstant %uint 7
        %main = OpFunction %void None %action
        %start = OpLabel
        %place = OpAccessChain %to_uint %data %zero
        %x = OpLoad %uint %place
        %is_zero = OpIEqual %bool %x %zero
        OpBranchConditional %is_zero %set %leave
        %set = OpLabel
        OpStore %place %seven
        OpReturn
        %leave = OpLabel
        OpReturn
        OpFunctionEnd)",
                              &words));
    const std::string_view bytes = weft::detail::vulkan_impl::bytes_of(words);
    const auto whole = folder.write("old.spv", bytes),
               cut = folder.write("cut.spv", bytes.substr(0, bytes.size() - 4));
    expect_refusal("from_file(path, weft::unvalidated)", [&] { weft::shader::from_file(whole); });
    expect_refusal("cut off", [&] { weft::shader::from_file(cut, weft::unvalidated); });
    // The validation layers would object too, so it runs on an instance without them.
    unsetenv("VK_INSTANCE_LAYERS"); // NOLINT(concurrency-mt-unsafe)
    const auto scope = pretending().make_current();
    on_vulkan<u32> data{0};
    weft::shader::from_file(whole, weft::unvalidated).bind(data).dispatch(1);
    EXPECT_EQ(data.get(0), 7u);
}

TEST_F(shader_errors, bindings) {
    auto shader = weft::shader::from_glsl(copy_glsl, "copy");
    on_vulkan<u32> from{0, 0, 0, 0, 21}, to{0};
    shader.push(0u, 2.0F).bind(from);
    expect_refusal("copy: nothing is bound to binding 2 of set 0 (target)",
                   [&] { shader.dispatch(1); });
    shader.bind(from, to);
    expect_refusal("3 buffers are given, but it takes 2", [&] { shader.bind(from, from, from); });
    expect_refusal("no binding 1 in set 0", [&] { shader.bind_at(0, 1, to); });
    expect_refusal("(source) needs at least 16 bytes, not 4", [&] { shader.bind(to, from); });
    expect_refusal("minStorageBufferOffsetAlignment", [&] { shader.bind(from, from.subspan(1)); });
    expect_refusal("not from an allocation",
                   [&] { shader.bind(weft::pointer<weft::vulkan, u32>(nullptr, 9)); });
    shader.dispatch(1);
    EXPECT_EQ(weft::to_vector(to)[0], 43u);

    expect_refusal("binding 1 of set 0 (picture) is not a storage or uniform buffer", [] {
        weft::shader::from_glsl(R"(#version 450
            layout(binding = 1, r32f) uniform image2D picture;
            void main() { imageStore(picture, ivec2(0), vec4(0)); })");
    });
}

TEST_F(shader_errors, a_binding_outlives_its_memory) {
    auto shader = weft::shader::from_glsl(copy_glsl).push(0u, 2.0F);
    on_vulkan<u32> from{0, 0, 0, 0, 21}, to{0};
    const auto old = to.view();
    shader.bind(from, to);
    to.resize(1000);
    expect_refusal("(target) is given memory that has been freed", [&] { shader.bind(from, old); });
    const on_vulkan<u32> heir{7};
    expect_refusal("(target) has been freed, or moved by resize: bind it again",
                   [&] { weft::shader(shader).dispatch(1); });
    expect_refusal("passes the end of its allocation",
                   [&] { shader.bind(weft::pointer<weft::vulkan, u32>(from.data(), 1000)); });

    shader.bind(from, to.subspan(0, 1));
    const on_vulkan<u32> moved = std::move(to);
    shader.dispatch(1);
    from = {}; // the dispatch is queued ahead of the memory's next user
    EXPECT_EQ(weft::to_vector(moved)[0], 43u);
    EXPECT_EQ(weft::to_vector(heir)[0], 7u);
    expect_refusal("(source) has been freed", [&] { shader.dispatch(1); });
}

TEST_F(shader_errors, a_pushed_address_outlives_its_memory) {
    auto shader = weft::shader::from_glsl(R"(#version 450
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        layout(buffer_reference) buffer number { uint x; };
        struct pair { number parts[2]; };
        layout(push_constant) uniform all { uvec2 sum; pair terms; };
        void main() { number(sum).x = terms.parts[0].x + terms.parts[1].x; })");
    struct pair {
        u32 *first, *second;
    };
    struct all {
        u32* sum;
        pair terms;
    };
    on_vulkan<u32> a{1}, b{2}, sum{0};
    const auto expect_stale = [&](on_vulkan<u32>& replaced, const std::string& member) {
        shader.dispatch(1);
        EXPECT_EQ(weft::to_vector(sum)[0], 3u);
        replaced.resize(replaced.size() + 100);
        expect_refusal(member + " has been freed, or moved by resize: push it again",
                       [&] { shader.dispatch(1); });
    };
    shader.push(sum, pair{a.data(), b.data()});
    expect_stale(sum, "(sum)");
    shader.push(sum.data(), pair{a.data(), b.data()});
    expect_stale(sum, "(sum)");
    shader.push(all{sum.data(), {a.data(), b.data()}});
    expect_stale(b, "(terms)");

    const auto old = sum.view();
    sum.resize(1000);
    expect_refusal("(sum) is given memory that has been freed",
                   [&] { shader.push(old, pair{a.data(), b.data()}); });

    const auto scope = pretending().make_current();
    on_vulkan<u32> near{1};
    shader.push(sum, pair{near.data(), near.data()});
    expect_refusal("(sum) is on another device", [&] { shader.dispatch(1); });
}

TEST_F(shader_errors, what_an_optimiser_has_stripped_shifts_nothing) {
    constexpr const char* text = R"(#version 450
        layout(constant_id = 0) const uint factor = 1;
        layout(constant_id = 1) const uint never_read = 0;
        layout(constant_id = 2) const uint offset = 0;
        layout(constant_id = 3) const uint bonus = 0;
        layout(binding = 0) buffer never_used { uint unused; };
        layout(binding = 1) buffer source { uint from; };
        layout(binding = 2) buffer target { uint to; };
        void main() { to = from * factor + offset + 100 * bonus; })";
    on_vulkan<u32> spare{5}, from{10}, to{0};
    const auto expect_result = [&](weft::shader& shader, u32 wanted) {
        shader.dispatch(1);
        EXPECT_EQ(weft::to_vector(to)[0], wanted);
    };
    const weft::detail::vulkan_impl::spirv whole =
        weft::detail::vulkan_impl::compile_glsl(text, "whole");
    for (auto shader : {weft::shader::from_glsl(text), weft::shader::from_spirv(whole)})
        expect_result(shader.specialize(2, 9, 3).bind(spare, from, from).bind_at(0, 2, to), 23);

    weft::detail::vulkan_impl::spirv stripped;
    ASSERT_TRUE(spvtools::Optimizer(SPV_ENV_VULKAN_1_2)
                    .RegisterPerformancePasses()
                    .Run(whole.data(), whole.size(), &stripped));
    const auto load = [&] { return weft::shader::from_spirv(stripped); };
    expect_refusal("no specialisation constant 1, which an optimiser may have stripped: write "
                   "specialize_at(2, value)",
                   [&] { load().specialize(2, 9, 3); });
    expect_refusal("use bind_at", [&] { load().bind(spare, from, to); });
    expect_refusal("use bind_at", [&] { load().bind(spare, from).bind_at(0, 2, to); });
    expect_refusal("use bind_at", [&] { load().bind_at(0, 2, to).bind(spare, from); });
    expect_result(load().specialize(3).specialize_at(2, 4).bind_at(0, 1, from).bind_at(0, 2, to),
                  34);
    expect_result(load().bind(from, to), 10);
}

TEST_F(shader_errors, constants) {
    auto shader = weft::shader::from_glsl(copy_glsl);
    expect_refusal("8 bytes of push constants have not been pushed", [&] { shader.dispatch(1); });
    expect_refusal("push constant 1 (scale) has 4 bytes, not 8", [&] { shader.push(0u, 2.0); });
    expect_refusal("(scale) is a floating number", [&] { shader.push(0u, 2u); });
    expect_refusal("its push constants have 8 bytes, not 4", [&] { shader.push(0u); });
    expect_refusal("it has 2 push constants, not 3", [&] { shader.push(0u, 1.0F, 2u); });
    expect_refusal("it has 1 specialisation constants, not 2", [&] { shader.specialize(1, 2); });
    expect_refusal("(width) is an unsigned integer of 32 bits, and cannot hold -1",
                   [&] { shader.specialize(-1); });
    expect_refusal("no specialisation constant 7", [&] { shader.specialize_at(7, 1); });
    expect_refusal("(scale) is a float, and cannot hold", [] {
        weft::shader::from_glsl(
            "#version 450\nlayout(constant_id = 0) const float scale = 1;\nvoid main() {}")
            .specialize(1e39);
    });
}

TEST_F(shader_errors, limits_and_features) {
    auto sized =
        weft::shader::from_glsl("#version 450\nlayout(local_size_x_id = 0) in;\nvoid main() {}");
    expect_refusal("a group size of 0", [&] { sized.specialize(0); });
    expect_refusal("maxComputeWorkGroupSize", [&] { sized.specialize(1 << 20).dispatch(1); });
    expect_refusal("more than 4294967295 invocations",
                   [&] { sized.specialize(2).dispatch(std::size_t{1} << 33); });

    const auto run = [](const std::string& text) {
        return [=] { weft::shader::from_glsl("#version 450\n" + text).dispatch(1); };
    };
    expect_refusal("maxComputeSharedMemorySize",
                   run("shared uint s[100000];\nvoid main() { s[0] = 1; }"));
    expect_refusal("is a storage buffer at the same binding",
                   run("layout(binding = 0) buffer a { uint x; };\nlayout(binding = 0) uniform b { "
                       "uint y; };\nvoid main() { x = y; }"));
    EXPECT_TRUE(throws<weft::unavailable>(
        "SPV_KHR_shader_clock",
        run("#extension GL_ARB_shader_clock : require\nvoid main() { clock2x32ARB(); }")));

    pretend.features = [](VkPhysicalDeviceFeatures& has) { has.shaderFloat64 = VK_FALSE; };
    const auto scope = pretending().make_current();
    auto halve = weft::shader::from_glsl(
        "#version 450\nlayout(binding = 0) buffer b { double x; };\nvoid main() { x /= 2; }");
    on_vulkan<double> x(1);
    EXPECT_TRUE(throws<weft::unavailable>("shaderFloat64", [&] { halve.bind(x).dispatch(1); }));
}

TEST_F(shader_errors, atomics_need_the_feature_of_their_own_memory) {
    namespace impl = weft::detail::vulkan_impl;
    const auto adding_to = [](const std::string& target) {
        return impl::compile_glsl("#version 450\n#extension GL_EXT_shader_atomic_float : require\n"
                                  "layout(binding = 0) buffer b { float global[]; };\n"
                                  "shared float local[2];\nvoid main() { atomicAdd(" +
                                      target + "[1], 1.0); }",
                                  "add");
    };
    for (const bool on_shared : {true, false}) {
        impl::vulkan_features has(VkDeviceCreateInfo{}, 0, true);
        has.float_atomics.shaderSharedFloat32AtomicAdd = on_shared ? VK_TRUE : VK_FALSE;
        has.float_atomics.shaderBufferFloat32AtomicAdd = on_shared ? VK_FALSE : VK_TRUE;
        EXPECT_NO_THROW(has.require_for(adding_to(on_shared ? "local" : "global"), "add"));
        EXPECT_TRUE(throws<weft::unavailable>(
            on_shared ? "shaderBufferFloat32AtomicAdd" : "shaderSharedFloat32AtomicAdd",
            [&] { has.require_for(adding_to(on_shared ? "global" : "local"), "add"); }));
    }
}

TEST_F(shader_errors, block_layouts_that_the_device_lacks) {
    const auto with = [](const std::string& declaration) {
        return [=] {
            on_vulkan<float> x(64, 1);
            auto shader = weft::shader::from_glsl(
                "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
                "#extension GL_EXT_buffer_reference : require\n"
                "layout(binding = 0) buffer result { float y; };\n" +
                declaration + "\nvoid main() { y = given.x[1].x; }");
            if (declaration.find("push_constant") != std::string::npos)
                shader.bind(x).push(x).dispatch(1);
            else
                shader.bind(x, x).dispatch(1);
        };
    };
    const auto scalar = with("layout(binding = 1, scalar) buffer b { vec3 x[2]; } given;"),
               std430 = with("layout(binding = 1, std430) uniform b { vec2 x[2]; } given;"),
               referenced = with("layout(buffer_reference, scalar) buffer b { vec3 x[2]; };\n"
                                 "layout(push_constant) uniform p { b given; };"),
               alike = with("layout(binding = 1, scalar) buffer b { vec4 x[2]; } given;");
    EXPECT_NO_THROW((scalar(), std430(), referenced()));

    pretend.features_1_2 = [](VkPhysicalDeviceVulkan12Features& has) {
        has.scalarBlockLayout = has.uniformBufferStandardLayout = VK_FALSE;
    };
    const auto scope = pretending().make_current();
    EXPECT_TRUE(throws<weft::unavailable>("scalarBlockLayout", scalar));
    EXPECT_TRUE(throws<weft::unavailable>("scalarBlockLayout", referenced));
    EXPECT_TRUE(throws<weft::unavailable>("uniformBufferStandardLayout", std430));
    EXPECT_NO_THROW(alike());
}

TEST_F(shader_errors, float_controls_that_the_device_lacks) {
    pretend.properties_1_2 = [](VkPhysicalDeviceVulkan12Properties& has) {
        has.shaderDenormPreserveFloat32 = VK_FALSE;
        has.shaderRoundingModeRTEFloat32 = has.shaderRoundingModeRTZFloat64 = VK_TRUE;
        has.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    };
    const auto scope = pretending().make_current();
    const auto mode = [](SpvCapability capability, SpvExecutionMode which, int bits) {
        return weft::detail::message("spirv_execution_mode(capabilities = [", +capability, "], ",
                                     +which, ", ", bits, ");\n");
    };
    const auto run = [](const std::string& modes) {
        return [=] {
            weft::shader::from_glsl("#version 450\n#extension GL_EXT_spirv_intrinsics : require\n" +
                                    modes + "void main() {}")
                .dispatch(1);
        };
    };
    const std::string nearest =
        mode(SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE, 32);
    EXPECT_NO_THROW(run(nearest)());
    EXPECT_TRUE(throws<weft::unavailable>(
        "shaderDenormPreserveFloat32",
        run(mode(SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve, 32))));
    EXPECT_TRUE(throws<weft::unavailable>(
        "roundingModeIndependence for floats of 32 and 64 bits",
        run(nearest + mode(SpvCapabilityRoundingModeRTZ, SpvExecutionModeRoundingModeRTZ, 64))));
}

TEST_F(shader_errors, spirv_1_6_without_vulkan_1_3) {
    weft::detail::vulkan_impl::spirv code =
        weft::detail::vulkan_impl::compile_glsl("#version 450\nvoid main() {}", "empty");
    code[1] = 0x00010600;
    auto shader = weft::shader::from_spirv(code);
    const auto& standard = vulkan_context::current().native();
    if (standard.device().api_version >= VK_API_VERSION_1_3) {
        EXPECT_NO_THROW(shader.dispatch(1));
    }

    // The same device, as an application of Vulkan 1.2 would describe it.
    auto features = weft::detail::vulkan_impl::typed<VkPhysicalDeviceVulkan12Features>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    features.bufferDeviceAddress = VK_TRUE;
    auto info =
        weft::detail::vulkan_impl::typed<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.pNext = &features;
    weft::vulkan_handles handles = standard.handles();
    handles.created_with = &info;
    const auto scope = vulkan_context(handles).make_current();
    EXPECT_TRUE(throws<weft::unavailable>("needs Vulkan 1.3", [&] { shader.dispatch(1); }));
}

} // namespace
} // namespace test
