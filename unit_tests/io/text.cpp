#include "io/parsed.hpp"

#include <cmath>

namespace torsor::test {
namespace {

Parsed boxes_in(const std::string& contents, const std::vector<Field>& fields = {},
                const std::string& columns = "") {
  return boxes_at(ScratchFolder().write("boxes.csv", contents), fields, columns);
}

TEST(IoCsv, FilesAsPeopleSaveThemGiveTheCleanResult) {
  const std::vector<double> clean{1.5, -2, 3, 4, 5, 6, 0.25, 10, 20, 30, 1, 2, 3, -0.5};
  for (const char* contents : {
           "1.5,-2,3,4,5,6,0.25\n10,20,30,1,2,3,-0.5\n",
           "\uFEFF1.5,-2,3,4,5,6,0.25\r\n\r\n10,20,30,1,2,3,-0.5",
           "1.5,-2,3,4,5,6,0.25\r10,20,30,1,2,3,-0.5\r",
           "  1.5  -2 3 4 5 6 2.5e-1\n# note\n10 20\t30 +1 2 3 -.5 \n",
           "1,5\t-2\t3\t4\t5\t6\t0,25\n10\t20\t30\t1\t2\t3\t-0,5\n",
           "1.5,\t-2, 3, 4, 5, 6, 0.25,\n,,,,,,,\n10,20,30,1,2,3,-0.5,\n",
           "sep=;\ncx;cy;cz;sx;sy;sz;yaw\n1,5;-2;3;4;5;6;0,25\n10;20;30;1;2;3;-0,5\n",
           "Survey of 2024,,,,,,\n\n\"1.5\",\"-2\",3,4,5,6,0.25\n10,20,30,1,2,3,-0.5\n",
           "Yaw,X,Y,Z,Width,Length,Height\n0.25,1.5,-2,3,5,4,6\n-0.5,10,20,30,2,1,3\n",
           "# yaw x y z l w h\n0.25 1.5 -2 3 4 5 6\n-0.5 10 20 30 1 2 3\n",
           "# columns: yaw x y z l w h\n0.25 1.5 -2 3 4 5 6\n-0.5 10 20 30 1 2 3\n",
           (",class,Center X,center_y,cz,sx,sy,sz,yaw,note\n"
            "0,\"car, red\",1.5,-2,3,4,5,6,0.25,\n1,van,10,20,30,1,2,3,-0.5,parked\n"),
           "name,x,y,z,l,w,h,yaw\n\"a;b\",1.5,-2,3,4,5,6,0.25\n\"#2\",10,20,30,1,2,3,-0.5\n",
           "# x[m] y[m] z[m] w[m] l[m] h[m] yaw[rad]\n1.5 -2 3 5 4 6 0.25\n10 20 30 2 1 3 -0.5\n",
           ("x (m) y (m) z (m) w (m) l (m) h (m) yaw (rad)\n"
            "1.5 -2 3 5 4 6 0.25\n10 20 30 2 1 3 -0.5\n"),
           "x,y,z,l,w,h,yaw,note\n1.5,-2,3,4,5,6,0.25,parked; occluded\n10,20,30,1,2,3,-0.5,\n",
           "x y z l w h yaw note\n1.5 -2 3 4 5 6 0.25 parked,occluded\n10 20 30 1 2 3 -0.5 no\n",
           "% x y z w l h yaw\n1.5 -2 3 5 4 6 0.25\n10 20 30 2 1 3 -0.5\n",
           "# ['x', 'y', 'z', 'w', 'l', 'h', 'yaw']\n1.5 -2 3 5 4 6 0.25\n10 20 30 2 1 3 -0.5\n",
           ",0,1,2,3,4,5,6\n0,1.5,-2,3,4,5,6,0.25\n1,10,20,30,1,2,3,-0.5\n",
           "1.5 -2 3 4 5 6 0.25 Vehicle\n10 20 30 1 2 3 -0.5 Cyclist\n",
       }) {
    const Parsed array = boxes_in(contents);
    EXPECT_EQ(array.shape, (detail::Shape{2, 7})) << contents;
    EXPECT_EQ(array.values, clean) << contents;
  }
}

TEST(IoCsv, AHeaderWithQwFirstIsObeyed) {
  EXPECT_EQ(boxes_in("cx,cy,cz,sx,sy,sz,QW,QX,QY,QZ\n1,2,3,4,5,6,7,8,9,10\n").values,
            (std::vector<double>{1, 2, 3, 4, 5, 6, 8, 9, 10, 7}));
}

TEST(IoCsv, AFileWithoutRowsHoldsNoBoxes) {
  for (const char* contents : {"", "\n", "# nothing\n", "x,y,z,l,w,h,yaw\n"}) {
    EXPECT_EQ(boxes_in(contents).shape.front(), 0) << contents;
  }
}

TEST(IoCsv, ErrorsNameTheLineAndTheCause) {
  using namespace std::string_literals;
  const std::pair<std::string, const char*> files[] = {
      {"1,2,3,4,5,6,7\n\n1,2,3,4,5\n", "line 3: found 5 values, but expected 7"},
      {"name,x,y,z,l,w,h,yaw\n#2,1,2,3,4,5,6,7\n", "line 2: this may be a comment"},
      {"#DIV/0!,2,3,4,5,6,7\n", "line 1: column 1 holds '#DIV/0!'"},
      {"1,2,3,4,5,6,7\n#N/A,#N/A,#N/A,4,5,6,7\n", "line 2: column 1 holds '#N/A'"},
      {"1,2,3,4,5,6,7,8\n", "line 1: found 8 values"},
      {"1,2,3,4,5,6,7m\n", "line 1: column 7 holds '7m', which is not a number"},
      {"1m,2m,3m,4m,5m,6m,7\n1,2,3,4,5,6,7\n", "line 1: column 1 holds '1m'"},
      {"1,2,,4,5,6,7\n", "line 1: column 3 holds ''"},
      {"1,2,3,4,5,6,1e999\n", "column 7 holds '1e999'"},
      {"\"1,234\",2,3,4,5,6,7\n", "column 1 holds '1,234'"},
      {"1,5;2;3;4;5;6;7\n1.234;2;3;4;5;6;7\n", "line 2: '1.234' has another decimal mark"},
      {"x,y,z,l,w,h,yaw,pitch\n1,2,3,4,5,6,7,8\n", "line 1: unknown column 'pitch'"},
      {"x,y,z,l,w,h,yaw (deg)\n1,2,3,4,5,6,7\n", "'yaw (deg)' is neither in radians nor a length"},
      {"x [m],y,z,l [cm],w,h,yaw\n1,2,3,4,5,6,7\n", "'x [m]' and 'l [cm]' have different units"},
      {"x,y,z,l,w,h,yaw,vx,token\n1,2,3,4,5,6,7,8,a\n", "add --columns 'vx=,token='"},
      {"PK\3\4", "is a zip archive, as .npz"},
      {"PAR1\x15", "is a Parquet file"},
      {"\x1F\x8B\x08", "is compressed with gzip"},
      {"MATLAB 5.0 MAT-file", "Save it with -v7.3"},
      {"1,2\0"s, "is not UTF-8 text"},
      {"a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n", "unknown column 'a'"},
      {"x,y,z,l,w,w,yaw\n1,2,3,4,5,6,7\n", "a column is missing or repeated"},
      {"x,y,z,l,w,h,yaw\nn/a,n/a,n/a,n/a,1,1,0\n1,2,3,4,5,6,7\n", "line 2: "},
      {"0,1,2,3,4,5,6\n1,2,3,4,5,6,7\n", "a header that numbers the columns"},
      {"Dear reader\n", "holds no row of numbers"},
      {"\xFF\xFE"
       "1\0,\0"s,
       "is UTF-16 text"},
      {"1,2,3,4,5,6,7\n1,2,3,4,5,6,\"7\n", "line 2: a quote is not closed"},
      {detail::join(std::vector<std::string>(70000, "title"), "\n"),
       "no row of numbers in the first 262144"},
      {std::string(70000, '1'), "line 1: longer than 65536 bytes"}};
  for (const auto& file : files) {
    EXPECT_THAT(error_of([&] { boxes_in(file.first); }), HasSubstr(file.second));
  }
}

TEST(IoCsv, MoreRowsThanMemoryHoldsAreReadInAnyOrder) {
  std::string contents;
  for (int row = 0; row < 20'000; ++row) {
    contents += detail::text(row, ".5,0,0,1,1,1,", -row, '\n');
  }
  const Parsed parsed = boxes_in(contents);
  for (const int first : {19'990, 0, 580, 12'345}) {
    std::vector<float> rows(70);
    parsed.table.boxes->read(first, 10, rows.data());
    EXPECT_EQ(rows.front(), first + 0.5);
    EXPECT_EQ(rows.back(), -first - 9);
    EXPECT_EQ(parsed.values[std::size_t{7} * first], first + 0.5);
  }
}

TEST(IoCsv, FramesClassesAndScoresAreKeptWhenAsked) {
  const std::string header = "Frame ID;Label;Class;x;y;z;l;w;h;yaw;Confidence;Ignore\n";
  const std::string box = ";0;0;0;1;1;1;0;";
  const io::BoxTable table = boxes_in(detail::text(header, "007;a;12\" pipe", box,
                                                   "0,5;TRUE\n7;b;\"x;\"\"y\"\"\"", box, "-2;\n"),
                                      every_field)
                                 .table;
  EXPECT_THAT(table.find(Field::frame)->names(), testing::ElementsAre("7"));
  EXPECT_THAT(table.find(Field::class_name)->names(), testing::ElementsAre("12\" pipe", "x;\"y\""));
  EXPECT_THAT(table.find(Field::score)->values(), testing::ElementsAre(0.5, -2));
  EXPECT_THAT(table.find(Field::ignored)->values(), testing::ElementsAre(1, 0));

  for (const auto& row : {std::pair("1;a;Car" + box + "high", "line 2: column 11 holds 'high'"),
                          {"1;a;Fu\xDF" + box + "1", "printable UTF-8"},
                          {";a;Car" + box + "1", "line 2: column 1 holds ''"}}) {
    EXPECT_THAT(error_of([&] { boxes_in(header + row.first, every_field); }),
                HasSubstr(row.second));
  }
}

TEST(IoCsv, WhatHadToBeAssumedIsNoted) {
  const std::pair<const char*, const char*> files[] = {
      {"# px py pz wid len hei theta\n0 0 0 2 4 1.5 0\n",
       "line 1: these are not known names of columns, so the order cx,cy,cz,sx,sy,sz,yaw is"},
      {"# sizes as wlh\n0 0 0 2 4 1.5 0\n", "line 1: these are not known names"},
      {"# 1:x 2:y 3:z 4:w 5:l 6:h 7:yaw\n0 0 0 2 4 1.5 0\n", "line 1: these are not known names"},
      {"# x\n# y\n# z\n# w\n# l\n# h\n# yaw\n0 0 0 2 4 1.5 0\n", "line 7: these are not known"},
      {"# in degrees\nx,y,z,l,w,h,yaw\n0,0,0,4,2,1.5,90\n", "line 1: this speaks of degrees"},
      {"# x y z l w h yaw\n0 0 0 4 2 1.5 0\n# x y z l w h yaw\n# x y z w l h yaw\n0 0 0 2 4 1.5 "
       "0\n",
       "line 4: these names are passed over"},
      {"0,0,0,4,2,1.5,0.3,3.2,0,3\n", "row 0 then has a quaternion of norm 4.4"},
      {"0,0,0,4,2,1.5,0\n,,,,,,\n0,0,0,4,2,1.5,0\n", "line 2: this and any later empty rows"}};
  for (const auto& [contents, note] : files) {
    EXPECT_THAT(boxes_in(contents).notes, testing::ElementsAre(HasSubstr(note)));
  }
  for (const char* plain : {"# Survey of 2024\n0,0,0,4,2,1.5,0,0,0.71,0.71\n\n,,,,,,,,,\n",
                            "x,y,z,l,w,h,qx,qy,qz,qw\n0,0,0,4,2,1.5,0,0,0,2\n"}) {
    EXPECT_THAT(boxes_in(plain).notes, testing::IsEmpty());
  }
}

TEST(IoCsv, TheColumnsOptionNamesRenamesAndSkips) {
  const std::pair<const char*, const char*> files[] = {
      {"9,Car,1,2,3,5,4,6,7,0.5\n", "-,class,x,y,z,w,l,h,yaw,score"},
      {"a,b,c,d,e,f,g,h,i\n1,2,3,4,5,6,7,Car,0.5\n", "x,y,z,l,w,h,yaw,class,score"},
      {"token,x,y,z,l,w,h,Theta,vx,conf,kind\nf3a,1,2,3,4,5,6,7,8,0.5,Car\n",
       "token=,vx=-,theta=yaw,conf=score,kind=class"},
      {"x,y,z,w,l,h,yaw,score,class\n1,2,3,4,5,6,7,0.5,Car\n", "w=l,l=w"}};
  for (const auto& [contents, columns] : files) {
    const Parsed parsed = boxes_in(contents, every_field, columns);
    EXPECT_THAT(parsed.values, testing::ElementsAre(1, 2, 3, 4, 5, 6, 7)) << columns;
    EXPECT_THAT(parsed.words(Field::class_name), testing::ElementsAre("Car"));
    EXPECT_THAT(parsed.numbers(Field::score), testing::ElementsAre(0.5));
  }
  for (const auto& wrong : {std::pair("x,y,z", "there are 7 columns, but --columns lists 3"),
                            {"x,y,z,l,w,h,pitch", "unknown column 'pitch'"},
                            {"x,y=z", "must either list all names"},
                            {"a=x,A=y", "renames 'A' twice"}}) {
    EXPECT_THAT(error_of([&] { boxes_in("1,2,3,4,5,6,7\n", every_field, wrong.first); }),
                HasSubstr(wrong.second));
  }
}

TEST(IoCsv, AFrameIsItsNumberHoweverItIsSpelt) {
  std::string contents = "frame,x,y,z,l,w,h,yaw\n";
  for (const char* frame : {"100000", "1.000000000000000000e+05", "0100000.00", "+1E5", "0.50",
                            "5e-1", "18446744073709551615", "18446744073709551614"}) {
    contents += frame + std::string(",0,0,0,1,1,1,0\n");
  }
  EXPECT_THAT(
      boxes_in(contents, every_field).table.find(Field::frame)->names(),
      testing::ElementsAre("100000", "0.5", "18446744073709551615", "18446744073709551614"));
}

const std::string car = "Car 0 0 -1.5 10 20 30 40 1.5 1.75 4 2 1.25 30 0.5";
const std::string dont_care = "DontCare -1 -1 -10 1 2 3 4 -1 -1 -1 -1000 -1000 -1000 -10";

TEST(IoKitti, ReadsObjectAndTrackingLabelsWithOrWithoutScores) {
  const std::vector<double> expected{
      0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0.5, 30, 4, 1.5, 1.75, 0, std::sin(0.25), 0, std::cos(0.25)};
  for (const char* before : {"", "7 -1 "}) {
    for (const char* after : {"\n", " 0.9\r\n"}) {
      EXPECT_EQ(boxes_in(detail::text(before, dont_care, after, before, car, after)).values,
                expected);
    }
  }
}

TEST(IoKitti, ErrorsNameTheLineAndTheCause) {
  EXPECT_THAT(error_of([] { boxes_in(car + "\nCar 0 0 -1.5\n"); }),
              HasSubstr("line 2: expected a KITTI label of 15 fields"));
  EXPECT_THAT(error_of([] { boxes_in(car + "\n0 1 " + car); }), HasSubstr("but found 17 fields"));
  EXPECT_THAT(error_of([] { boxes_in(car + "x"); }), HasSubstr("column 15 holds '0.5x'"));
}

TEST(IoKitti, AClassOfTwoWordsMustBeQuoted) {
  const std::string rest = " 0.00 0 -1.2 600 170 700 220 1.5 1.6 4.0 2.0 1.7 20.0 0.4";
  for (const std::string& contents : {"Road Cone" + rest, detail::text(car, "\nRoad Cone", rest),
                                      "Road Cone" + rest + " 0.9", "0 1 Road Cone" + rest}) {
    EXPECT_THAT(error_of([&] { boxes_in(contents); }), HasSubstr("several words in quotes"));
  }
  const std::vector<double> box = boxes_in("\"Road Cone\"" + rest).values;
  EXPECT_DOUBLE_EQ(box[3] * box[4] * box[5], 9.6);
}

TEST(IoFolder, LongFrameNumbersStayDistinct) {
  const ScratchFolder folder;
  folder.write("0001.txt", "1000001 1 " + car + "\n1000002 1 " + car);
  EXPECT_THAT(boxes_at(folder.path(""), every_field).words(Field::frame),
              testing::ElementsAre("1/1000001", "1/1000002"));
}

TEST(IoFolder, EachFileOfBoxesWithAClassIsAFrame) {
  const ScratchFolder folder;
  folder.write("000003.txt", "");
  folder.write("000004.txt", "10 2 -1 4 1.6 1.5 0.3 Vehicle\n");
  folder.write("000005.txt", "\n1 2 3 4 5 6 7 Cyclist\n");
  const Parsed parsed = boxes_at(folder.path(""), every_field);
  EXPECT_THAT(parsed.values,
              testing::ElementsAre(10, 2, -1, 4, 1.6, 1.5, 0.3, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(parsed.words(Field::frame), testing::ElementsAre("4", "5"));
  EXPECT_THAT(parsed.words(Field::class_name), testing::ElementsAre("Vehicle", "Cyclist"));
  EXPECT_THAT(parsed.table.boxes->place(1), testing::EndsWith("000005.txt, line 2"));
  folder.write("000006.txt", car);
  EXPECT_THAT(error_of([&] { boxes_at(folder.path("")); }),
              HasSubstr("000006.txt, line 1: this file has other columns"));
}

} // namespace
} // namespace torsor::test
