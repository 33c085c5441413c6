"""Random glTF materials, with their textures."""

import numpy as np
from bench.scenes import gltf
from bench.scenes.gltf import Document, Json
from bench.scenes.shapes import Array, unit

from training.scenes import patterns
from training.scenes.chance import Chance


class Materials:
    def __init__(self, chance: Chance, document: Document) -> None:
        self.chance, self.document = chance, document
        self.textured = chance.weighted({0.0: 1.2, 0.3: 4, 0.65: 3, 0.95: 2})  # the chance of a texture
        self.bumpy = chance.weighted({0.1: 2, 0.4: 2, 0.9: 1})  # that a textured material has a normal map
        self.lambertian = chance.weighted({0.0: 4, 0.6: 3, 1.0: 1})

    def texture(self, values: Array, repeats: float) -> Json:
        transform = {"KHR_texture_transform": {"scale": [repeats, repeats]}}
        self.document.extensions.update(transform)
        return {"index": self.document.texture(values), "extensions": transform}

    def decorated(self, material: Json, size: float, always: bool = False) -> Json:
        """Perhaps with maps of colour, bumps, roughness and metal, which repeat about every `size` metres."""
        chance, factors = self.chance, material["pbrMetallicRoughness"]
        if not (always or chance.happens(self.textured)):
            return material
        side, repeats = chance.among([128, 256, 256]), chance.spread(0.3, 3) / size
        height = patterns.pattern(chance, side)
        if chance.happens(0.85):
            base = np.array(factors["baseColorFactor"][:3])
            other = chance.color() if chance.happens(0.35) else base * chance.between(0.05, 0.85)
            color = (
                patterns.collage(chance, side)
                if chance.happens(0.2)
                else other + (base - other) * height[..., None]
            )
            if chance.happens(0.55):
                color = patterns.weathered(chance, color)
            factors |= {
                "baseColorFactor": [1, 1, 1, 1],
                "baseColorTexture": self.texture(color**0.4545, repeats),
            }
        if chance.happens(self.bumpy):
            slopes = np.dstack(
                list(np.gradient(height if chance.happens(0.6) else patterns.pattern(chance, side)))
            )
            slopes *= chance.spread(0.03, 0.5) / (slopes.std() + 1e-6)
            material["normalTexture"] = self.texture(
                0.5 + 0.5 * unit(np.dstack([slopes, np.ones_like(height)])), repeats
            )
        if chance.happens(0.25):
            metal = height > 0.5 if chance.happens(0.3) else np.ones_like(height)
            factors["metallicRoughnessTexture"] = self.texture(
                np.dstack([height, 1 - chance.between(0.2, 0.9) * height, metal]), repeats
            )
        return material

    def roughness(self, smooth: float) -> float:
        return 0 if self.chance.happens(smooth) else self.chance.between(0.2, 0.85) ** 2

    def plain(self, size: float = 0.5, darkest: float = 0.02, pale: float = 0.15) -> Json:
        """Paint, wood, plaster or stone. `pale` is the chance of off-white."""
        color = self.chance.color(darkest).tolist()
        if self.chance.happens(pale):
            color = (self.chance.between(0.5, 0.9) * np.array(color) ** 0.1).tolist()
        if self.chance.happens(self.lambertian):
            return self.decorated(gltf.matte("", color), size)
        roughness = self.chance.between(0.4, 1) if self.chance.happens(0.5) else self.roughness(0.15)
        return self.decorated(gltf.surface("", color, roughness) | {"doubleSided": True}, size)

    def metal(self, size: float = 0.2) -> Json:
        return self.decorated(
            gltf.surface("", self.chance.color(0.45).tolist(), self.roughness(0.2), 1)
            | {"doubleSided": True},
            size,
        )

    def lacquer(self, size: float = 0.2) -> Json:
        chance = self.chance
        coat = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": self.roughness(0.6) / 3}
        material = gltf.surface(
            "", chance.color().tolist(), chance.between(0.15, 0.8), chance.happens(0.4) * 1, clearcoat=coat
        )
        return self.decorated(material | {"doubleSided": True}, size)

    def polished(self, size: float) -> Json:
        """Wood or stone whose gloss lies over its pattern, and does not follow it."""
        chance = self.chance
        material = gltf.surface("", (0.6 * chance.color()).tolist(), chance.between(0.1, 0.45))
        return self.decorated(material | {"doubleSided": True}, size, always=True)

    def cloth(self, size: float = 0.3) -> Json:
        chance, extensions = self.chance, {}
        if chance.happens(0.5):
            extensions["sheen"] = {
                "sheenColorFactor": chance.color(0.2).tolist(),
                "sheenRoughnessFactor": chance.between(0.2, 0.9),
            }
        if chance.happens(0.25):
            extensions["diffuse_transmission"] = {"diffuseTransmissionFactor": chance.between(0.2, 0.7)}
        color = (chance.color(0.1) ** chance.among([1, 1, 2])).tolist()  # dyes can be very pure
        if chance.happens(self.lambertian):
            return self.decorated(gltf.matte("", color), size)
        return self.decorated(gltf.surface("", color, 0.9, 0, **extensions) | {"doubleSided": True}, size)

    def glass(self, size: float = 0.2, thin: bool = False) -> Json:
        chance = self.chance
        material: Json = gltf.glass(
            "", chance.color(0.5).tolist() if chance.happens(0.4) else (1, 1, 1), size
        ) | {"doubleSided": True}
        material["pbrMetallicRoughness"]["roughnessFactor"] = self.roughness(0.7) / 2
        extensions = material["extensions"]
        extensions["KHR_materials_ior"] = {"ior": chance.between(1.3, 1.8)}
        if thin or chance.happens(0.3):
            del extensions["KHR_materials_volume"]
        elif chance.happens(0.1):
            extensions["KHR_materials_dispersion"] = {"dispersion": chance.spread(0.2, 3)}
        if chance.happens(0.2):
            extensions["KHR_materials_iridescence"] = self.film(size)
        if chance.happens(0.15):
            bumps = np.dstack(
                [0.5 + 0.04 * patterns.noise(chance, 128, 2) for _ in range(2)] + [np.ones((128, 128))]
            )
            material["normalTexture"] = self.texture(bumps, 1 / size)
        return material

    def film(self, size: float) -> Json:
        thickness = self.texture(np.dstack([patterns.clouds(self.chance, 128)] * 3), 1 / size)
        return {
            "iridescenceFactor": 1,
            "iridescenceIor": self.chance.between(1.2, 2),
            "iridescenceThicknessTexture": thickness,
        }

    def fancy_metal(self, size: float = 0.2) -> Json:
        brushed = {"KHR_materials_anisotropy": {"anisotropyStrength": self.chance.between(0.4, 1)}}
        return self.metal(size) | {
            "extensions": brushed
            if self.chance.happens(0.5)
            else {"KHR_materials_iridescence": self.film(size)}
        }

    def blended(self, size: float = 0.2) -> Json:
        material: Json = self.plain(size) | {"alphaMode": "BLEND"}
        material["pbrMetallicRoughness"]["baseColorFactor"][3] = self.chance.between(0.1, 0.8)
        return material

    def cut_out(self, coverage: Array, color: Array, repeats: float) -> Json:
        shades = color * (0.5 + 0.5 * patterns.pattern(self.chance, len(coverage))[..., None])
        material = gltf.surface("", (1, 1, 1), self.chance.between(0.3, 1))
        material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(
            np.dstack([shades**0.4545, coverage]), repeats
        )
        return material | {"alphaMode": self.chance.among(["MASK", "MASK", "BLEND"]), "doubleSided": True}

    def lattice(self, size: float = 0.2) -> Json:
        return self.cut_out(patterns.weave(self.chance, 128), self.chance.color(), 1 / size)

    def foliage(self) -> Json:
        color = (
            np.array([0.12, 0.3, 0.05]) * np.exp(0.4 * self.chance.normal(3))
            if self.chance.happens(0.8)
            else self.chance.color()
        )
        return self.cut_out(patterns.leaf(self.chance, 64), color.clip(0, 1), 1)

    def screen(self, size: float = 0.2) -> Json:
        """Glows with a picture."""
        material = gltf.emitter("", (self.chance.spread(0.1, 4) * self.chance.tint()).tolist())
        return material | {
            "emissiveTexture": self.texture(patterns.collage(self.chance, 128) ** 0.4545, 1 / size)
        }

    def any(self, size: float, shiny: float = 1) -> Json:
        """`shiny` scales the chances of metal, glass and the like."""
        special = {
            self.metal: 2,
            self.lacquer: 1.5,
            self.glass: 1.7,
            self.fancy_metal: 0.4,
            self.blended: 0.3,
        }
        usual = {self.plain: 8.0, self.cloth: 1, self.lattice: 0.2, self.screen: 0.1}
        weights = usual | {kind: shiny * (1.1 - self.lambertian) * weight for kind, weight in special.items()}
        return self.chance.weighted(weights)(size)
