"""Writes the files in this folder with the tools that users write theirs with.

Needs numpy, h5py, pandas, tables and hdf5storage. Most files hold the same three boxes.
"""

import os
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import pandas as pd

os.chdir(Path(__file__).parent)
names = ["x", "y", "z", "l", "w", "h", "yaw"]
boxes = np.array([[0, 0, 0, 4, 2, 1.5, 0], [1, 0, 0, 4, 2, 1.5, 0], [0, -3, 0.5, 1, 2, 3, 0.25]])
frames, classes, scores = [1, 1, 2], ["Car", "Car", "Fußgänger"], [0.75, 0.5, 0.25]
table = pd.DataFrame(boxes, columns=names).assign(frame=frames, score=scores, label=classes)
table = table[table.columns[::-1]].astype({"z": "f4", "l": "i2"})
records = table.to_records(index=False, column_dtypes={"label": "U9", "x": ">f8"})
corners = np.arange(48.0).reshape(2, 8, 3)

Path("npy").mkdir(exist_ok=True)
np.save("npy/plain.npy", boxes)
np.save("npy/half.npy", boxes.astype(">f2"))
np.save("npy/fortran.npy", np.asfortranarray(boxes, "f4"))
np.save("npy/corners.npy", np.asfortranarray(corners, "i4"))
np.save("npy/records.npy", records)
np.save("npy/velocity.npy", np.c_[boxes, [[5, 6]] * 3, scores])
np.save("npy/objects.npy", np.array([{}], dtype=object))
np.savez_compressed("boxes.npz", boxes=boxes)

Path("pandas.h5").unlink(missing_ok=True)
packed = {"format": "table", "index": False, "complevel": 9}
text = table.assign(note=list("abc")).astype({"note": object, "label": object})
text.to_hdf("pandas.h5", key="pickled", complevel=9)
table.assign(label=["Car", None, "Van"]).to_hdf("pandas.h5", key="gaps", complevel=9)
table.drop(columns="label").set_index("frame").to_hdf("pandas.h5", key="fixed")
table.set_index("frame").to_hdf("pandas.h5", key="appendable", data_columns=["y"], **packed)
table.astype({"label": "category"}).to_hdf("pandas.h5", key="categories", **packed)
pd.DataFrame(boxes).astype({3: "i4"}).to_hdf("pandas.h5", key="numbered")
table.iloc[:0].to_hdf("pandas.h5", key="empty", complevel=9)

Path("matlab.mat").unlink(missing_ok=True)
variables = {"boxes": boxes, "columns": boxes.T, "score": np.array([scores]), "corners": corners}
variables |= {"stacked": corners.transpose(1, 2, 0), "square": np.arange(49.0).reshape(7, 7)}
hdf5storage.savemat("matlab.mat", variables, store_python_metadata=False)

with h5py.File("types.h5", "w") as file:
    own = {"label": h5py.string_dtype(), "x": ">f8"}
    file["compound"] = table.to_records(index=False, column_dtypes=own)
    vector = [(axis, "f4") for axis in "xyz"]
    nested = [("center", vector), ("size", vector), ("yaw", "f4")]
    file["nested"] = boxes.astype("f4").view(nested)[:, 0]
    file["scene/boxes"] = boxes
    file["scene/class"] = np.array([0, 0, 1], h5py.enum_dtype({"Car": 0, "DontCare": 1}, "u1"))
    file["scene/frame"] = np.array([2**63, 2**63 + 1, 2**64 - 1], "u8")
    file["scene/ignored"] = [False, True, False]
    file["scene/conf"] = scores
    file.create_dataset("half_written", (6, 7), "f8", chunks=(3, 7))[:3] = boxes

with h5py.File("newer.h5", "w", libver="latest") as file:
    file["boxes"] = boxes.view([(name, "f8") for name in names])[:, 0]

for shard, rows in enumerate([boxes[:2], boxes[2:]]):
    with h5py.File(f"shard{shard}.h5", "w") as file:
        file["boxes"] = rows
with h5py.File("frames.h5", "w") as file:
    file["frame"] = frames
with h5py.File("linked.h5", "w") as file:
    layout = h5py.VirtualLayout((3, 7), "f8")
    layout[:2] = h5py.VirtualSource("shard0.h5", "boxes", (2, 7))
    file.create_virtual_dataset("other/gap", layout)
    layout[2:] = h5py.VirtualSource("shard1.h5", "boxes", (1, 7))
    file.create_virtual_dataset("boxes", layout)
    file["frame"] = h5py.ExternalLink("frames.h5", "frame")
    file["other/link"] = h5py.ExternalLink("shard0.h5", "boxes")
    file.create_dataset("other/raw", (3, 7), "<f8", external=[("npy/plain.npy", 128, 168)])
    endless = h5py.h5s.create_simple((0, 7), (h5py.h5s.UNLIMITED, 7))
    endless.select_hyperslab((0, 0), (h5py.h5s.UNLIMITED, 1), block=(1, 7))
    series = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    series.set_virtual(endless, b"part%b.h5", b"boxes", h5py.h5s.create_simple((1, 7)))
    h5py.h5d.create(file.id, b"other/series", h5py.h5t.NATIVE_DOUBLE, endless, dcpl=series)
